//! Directories.

use super::table::Table;
use super::{pop_path, push_ior, push_results};
use crate::interpreter::builtin::{WordSet, cells, word};
use crate::interpreter::{Extension, System};
use crate::runtime::Outcome;
use std::ffi::OsString;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::DirBuilderExt;

type Directories = Table<Box<dyn Iterator<Item = io::Result<OsString>>>>;

impl Extension for Directories {
    fn save(&self) -> io::Result<Vec<u8>> {
        self.save_serial(|_| "a directory".into())
    }

    fn restore(saved: &[u8]) -> Option<Directories> {
        Table::with_serial(saved)
    }
}

pub static WORDS: WordSet = WordSet {
    name: "Directories",
    sources: &[],
    prepare: None,
    words: &[
        word("open-dir", "( addr u -- dirid ior )", cells(2, 2), "Open a directory.", |forth| {
            let id = fs::read_dir(pop_path(forth)?).map(|entries| {
                let own = [".", ".."].into_iter().map(|name| Ok(name.into()));
                let names = own.chain(entries.map(|entry| Ok(entry?.file_name())));
                [forth.state::<Directories>().insert(Box::new(names))]
            });
            push_results(forth, id)
        }),
        word(
            "read-dir",
            "( addr u1 dirid -- u2 flag ior )",
            cells(3, 3),
            "Read the next name; the flag is false after the last.",
            read,
        ),
        word("close-dir", "( dirid -- ior )", cells(1, 1), "Close a directory.", |forth| {
            let id = forth.pop()?;
            let closed = forth.state::<Directories>().remove(id).map(drop);
            push_ior(forth, closed)
        }),
        word(
            "get-dir",
            "( addr u1 -- addr u2 )",
            cells(2, 2),
            "Put the working directory's name in a buffer; 0 0 if it does not fit.",
            |forth| {
                let ([address, room], directory) = (forth.pop_all()?, std::env::current_dir().ok());
                match directory.as_ref().map(|path| path.as_os_str().as_bytes()) {
                    Some(name) if name.len() as i64 <= room => {
                        forth.machine.memory.write(address, name)?;
                        forth.push_all([address, name.len() as i64])
                    }
                    _ => forth.push_all([0, 0]),
                }
            },
        ),
        word("set-dir", "( addr u -- ior )", cells(2, 1), "Change the working directory.", |forth| {
            let changed = std::env::set_current_dir(pop_path(forth)?);
            push_ior(forth, changed)
        }),
        word("=mkdir", "( addr u mode -- ior )", cells(3, 1), "Make a directory.", |forth| {
            make(forth, false)
        }),
        word(
            "mkdir-parents",
            "( addr u mode -- ior )",
            cells(3, 1),
            "Make a directory and those above it.",
            |forth| make(forth, true),
        ),
        word("delete-dir", "( addr u -- ior )", cells(2, 1), "Remove an empty directory.", |forth| {
            let removed = fs::remove_dir(pop_path(forth)?);
            push_ior(forth, removed)
        }),
    ],
};

fn read(forth: &mut System) -> Outcome {
    let [address, room, id] = forth.pop_all()?;
    let results = match forth.state::<Directories>().get(id).and_then(|names| names.next().transpose()) {
        Ok(Some(name)) if name.len() as i64 > room => Err(io::Error::from_raw_os_error(libc::ENAMETOOLONG)),
        Ok(Some(name)) => {
            forth.machine.memory.write(address, name.as_bytes())?;
            Ok([name.len() as i64, -1])
        }
        other => other.map(|_| [0, 0]),
    };
    push_results(forth, results)
}

fn make(forth: &mut System, with_parents: bool) -> Outcome {
    let (mode, path) = (forth.pop()?, pop_path(forth)?);
    push_ior(forth, DirBuilder::new().recursive(with_parents).mode(mode as u32).create(path))
}
