//! Line editing, and the history that is kept between runs.

use super::vocabulary::Vocabulary;
use crate::cli::errors::complain;
use pathforth::interpreter::{Leaving, System};
use pathforth::runtime::{self, Outcome, Throw, terminal};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::ErrorKind;
use std::path::PathBuf;

const HISTORY_LINES: usize = 10_000;

#[derive(Default)]
struct Session {
    editor: Option<Editor>,
    /// Lines that arrived together with an earlier one.
    pasted: VecDeque<Vec<u8>>,
    /// The next line starts a command; it is not one that a word such as `[if]` asks for.
    expects_command: bool,
}

thread_local! {
    /// The process has one terminal, and so one conversation.
    static SESSION: RefCell<Session> = RefCell::default();
}

struct Editor {
    lines: rustyline::Editor<Vocabulary, FileHistory>,
    history: Option<PathBuf>,
}

impl Editor {
    fn new() -> rustyline::Result<Editor> {
        let config =
            Config::builder().completion_type(CompletionType::List).max_history_size(HISTORY_LINES)?;
        let mut lines = rustyline::Editor::with_config(config.build())?;
        let history = dirs::state_dir().map(|folder| folder.join("pathforth/history"));
        // On the first run there is none.
        let _ = history.as_ref().map(|path| lines.load_history(path));
        Ok(Editor { lines, history })
    }

    fn read(&mut self, prompt: &str, vocabulary: Vocabulary) -> rustyline::Result<String> {
        self.lines.set_helper(Some(vocabulary));
        let text = terminal::lend(|| self.lines.readline(prompt))?;
        // Saved before the line runs, since it may never end.
        if self.lines.add_history_entry(&text)?
            && let Some(path) = self.history.take()
        {
            let folder = path.parent().map_or(Ok(()), std::fs::create_dir_all);
            match folder.map_err(ReadlineError::from).and_then(|()| self.lines.append_history(&path)) {
                Ok(()) => self.history = Some(path),
                Err(error) => {
                    complain(format_args!("warning: cannot keep the history in {}: {error}", path.display()))
                }
            }
        }
        Ok(text)
    }
}

pub fn expect_command() {
    SESSION.with_borrow_mut(|session| session.expects_command = true);
}

pub fn drop_pasted_lines() {
    SESSION.with_borrow_mut(|session| session.pasted.clear());
}

/// The editor draws over the line that the cursor is in.
pub fn close_line(forth: &mut System) -> Outcome {
    forth.flush_output()?;
    if forth.take_open_line() {
        forth.write(b"\n")?;
    }
    forth.flush_output()
}

pub fn read_line(forth: &mut System) -> Outcome<Option<Vec<u8>>> {
    let expects_command = SESSION.with_borrow_mut(|session| std::mem::take(&mut session.expects_command));
    let prompt = if expects_command && !forth.is_compiling() { "> " } else { "| " };
    if SESSION.with_borrow(|session| session.pasted.is_empty()) {
        close_line(forth)?;
        let vocabulary = Vocabulary::of(forth);
        let edited = SESSION.with_borrow_mut(|session| edit(session, prompt, vocabulary));
        runtime::check_interrupt()?;
        match edited {
            Ok(()) => {}
            Err(ReadlineError::Eof) => return Ok(None),
            Err(ReadlineError::Interrupted) => return Err(Throw::INTERRUPTED),
            Err(ReadlineError::Io(error)) if error.kind() == ErrorKind::InvalidData => {
                return Err(forth.fail(Throw::BAD_XCHAR, "the terminal sent text that is not UTF-8"));
            }
            Err(error) => {
                complain(format_args!("error: cannot read from the terminal: {error}"));
                return Err(forth.leave(Leaving::Bye(1)));
            }
        }
    }
    forth.console.lines_read += 1;
    Ok(SESSION.with_borrow_mut(|session| session.pasted.pop_front()))
}

fn edit(session: &mut Session, prompt: &str, vocabulary: Vocabulary) -> rustyline::Result<()> {
    let editor = match &mut session.editor {
        Some(editor) => editor,
        none => none.insert(Editor::new()?),
    };
    session.pasted.extend(editor.read(prompt, vocabulary)?.trim_end_matches('\n').split('\n').map(Vec::from));
    Ok(())
}
