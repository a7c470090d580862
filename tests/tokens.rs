//! Random sequences of tokens never make the system panic, die by a signal, or ignore Ctrl-C.
//!
//! `SEEDS=FIRST..END cargo test --test tokens` tries other sequences.

mod common;

use common::ScratchFolder;
use pathforth::dictionary::ListId;
use pathforth::inspect::glossary;
use pathforth::interpreter::System;
use std::fs::{self, File};
use std::process::Stdio;
use std::time::{Duration, Instant};

const LINES: usize = 1500;
const PATIENCE: Duration = Duration::from_secs(60);

/// They reach outside the process.
const SETS_LEFT_OUT: [&str; 8] = [
    "Files",
    "Including files",
    "Blocks",
    "Directories",
    "The operating system",
    "C",
    "Keyboard",
    "Executables",
];
/// They end the run, or could run the words that are left out.
const WORDS_LEFT_OUT: [&str; 8] =
    ["bye", "quit", "refill", "query", "traverse-wordlist", "map-wordlist", "name>link", "edit"];
const OTHER_TOKENS: &str =
    r#"0 1 2 3 -1 8 100 1. 2e $7FFFFFFFFFFFFFFF $8000000000000000 a b a b ; ; } :} ) " ]]"#;
const PHRASES: [&str; 10] =
    [": a", ": b", ":noname", "' a", "' dup", "s\" a b\"", "here 8", "create b", "1 2 3", "; a"];

/// Compiled before any line runs, so that no line can redefine it.
const DRIVER: &str = r#"
    variable lines  s" lines" lines $slurp-file
    : reset  postpone [ clearstacks decimal only forth also definitions  stdout to outfile-id ;
    : attempt ( addr u -- ) reset s" marker gone" evaluate latestxt >r ['] evaluate catch r> catch ;
    : drive  lines $@ begin dup while #lf $split 2>r ['] attempt catch clearstack 2r> repeat bye ;
    drive"#;

fn tokens() -> Vec<String> {
    let forth = System::new(Default::default(), Default::default(), pathforth::words::WORD_SETS).unwrap();
    let words = forth.dictionary.lists.words(ListId::FORTH);
    let allowed = words.filter(|&word| !SETS_LEFT_OUT.contains(&&*glossary::heading(&forth, word)));
    let names = allowed.map(|word| forth.dictionary[word].display_name().into_owned());
    names.filter(|name| !WORDS_LEFT_OUT.contains(&&**name)).collect()
}

fn random_line(random: &mut fastrand::Rng, words: &[String]) -> String {
    let others: Vec<_> = OTHER_TOKENS.split(' ').collect();
    let tokens = (0..random.usize(2..14)).map(|_| match random.u8(..10) {
        0..4 => others[random.usize(..others.len())],
        4..6 => PHRASES[random.usize(..PHRASES.len())],
        _ => &words[random.usize(..words.len())],
    });
    tokens.fold("here 8 3 2 1 1e 2e".into(), |line: String, token| line + " " + token) + "\n"
}

fn survives(seed: u64, words: &[String]) {
    let (folder, mut random) = (ScratchFolder::new(), fastrand::Rng::with_seed(seed));
    folder.write("lines", (0..LINES).map(|_| random_line(&mut random, words)).collect::<String>());
    let errors = folder.path().join("errors");
    let mut command = folder.command();
    command.args(["-m", "1M", "-e", DRIVER]).stdin(Stdio::null()).stdout(Stdio::null());
    let (mut child, start) =
        (command.stderr(File::create(&errors).unwrap()).spawn().unwrap(), Instant::now());
    // A line may loop for ever, so the user loses patience now and then.
    while child.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(200));
        // SAFETY: `kill` touches no memory of ours, and the child has not been waited for.
        unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGINT) };
    }
    let status = child.kill().and_then(|()| child.wait()).unwrap();
    let errors = String::from_utf8_lossy(&fs::read(errors).unwrap()).into_owned();
    assert!(
        matches!(status.code(), Some(0 | 1)) && !errors.contains("panicked"),
        "seed {seed}: {status}\n{errors}"
    );
}

#[test]
fn random_tokens_do_no_harm() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..8".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let words = tokens();
    (first.parse().unwrap()..end.parse().unwrap()).for_each(|seed| survives(seed, &words));
}
