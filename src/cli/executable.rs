//! A built executable is a copy of this binary with an image after it, and a mark that says where.

use super::errors::{ExitStatus, complain};
use super::run::run_to_exit;
use pathforth::interpreter::System;
use pathforth::ir::WordId;
use pathforth::runtime::{ImageReader, ImageWriter, os};
use pathforth::words;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::ops::Range;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Two cells by which it is found in the file, then the offsets of the image's start and end.
static MARK: [AtomicU64; 4] = [
    AtomicU64::new(0x7C3A_91E5_D04B_62F8),
    AtomicU64::new(0xB6D1_28F7_4E90_A35C),
    AtomicU64::new(0),
    AtomicU64::new(0),
];

fn mark() -> [u64; 4] {
    // The compiler must not assume that the cells still hold what it put there.
    std::hint::black_box(&MARK).each_ref().map(|cell| cell.load(Relaxed))
}

/// Where the image lies, if this process is a built executable.
pub fn own_image() -> Option<Range<usize>> {
    let [_, _, start, end] = mark();
    (start != 0).then_some(start as usize..end as usize)
}

pub fn run(image: Range<usize>) -> ExitStatus {
    let restored = ImageReader::of_executable(image).and_then(|mut image| {
        Ok((
            System::restore(&mut image, words::WORD_SETS, super::options::avoided_features())?,
            image.value::<WordId>()?,
        ))
    });
    match restored {
        Ok((forth, entry)) => {
            run_to_exit(forth, &std::env::args_os().skip(1).collect::<Vec<_>>(), false, None, |forth| {
                words::link_again(forth)?;
                forth.execute(entry)?;
                forth.task.data().check().and(forth.task.floats().check())
            })
        }
        Err(error) => {
            complain(format_args!("error: this program cannot start: {error}"));
            1
        }
    }
}

/// Writes the whole file under another name first, so that `path` never holds a part. Gives its length.
pub fn write(forth: &System, entry: WordId, with_source: bool, path: &Path) -> io::Result<usize> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // The user's umask applies, as it does for a linker's output.
    let mut draft =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o777)).tempfile_in(folder)?;
    let mut binary = fs::read("/proc/self/exe")?;
    blot_out_directories(&mut binary);
    draft.write_all(&binary)?;
    let mut image = ImageWriter::new(draft.as_file())?;
    forth.save(&mut image, with_source)?;
    image.value(&entry)?;
    let length = image.finish()?;
    set_mark(draft.as_file(), &binary, length)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(length)
}

/// The messages of Rust's panics name source files, and so the directories of whoever compiled this binary.
fn blot_out_directories(binary: &mut [u8]) {
    for directory in [env!("OUT_DIR"), option_env!("CARGO_HOME").unwrap_or("")] {
        // A short one, such as `/cargo`, names nobody, and its bytes might be found by chance.
        if directory.len() >= 8 {
            for start in os::find_all(binary, directory.as_bytes()) {
                binary[start..start + directory.len()].fill(b'.');
            }
        }
    }
}

fn set_mark(file: &File, binary: &[u8], end: usize) -> io::Result<()> {
    let places = os::find_all(binary, bytemuck::bytes_of(&mark()));
    let [place] = places[..] else {
        return Err(io::Error::other("this copy of pathforth has been packed or altered"));
    };
    file.write_all_at(bytemuck::bytes_of(&[binary.len(), end]), place as u64 + 16)
}
