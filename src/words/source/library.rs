//! Gforth's library files that programs ask for by name.

/// Their words are built in, so there is nothing to load.
const BUILT_IN: &str = "assert.fs blocks.fs closures.fs debugs.fs ekey.fs except.fs extend.fs float.fs glocals.fs \
    iloops.fs mkdir.fs quotations.fs quotes.fs random.fs search.fs str-exec.fs string.fs struct.fs struct0x.fs \
    stuff.fs substitute.fs table.fs utf-8.fs vt100.fs";

/// The source that stands in for a file which is not on the path.
pub fn source(name: &[u8]) -> Option<&'static str> {
    match name {
        b"mini-oof.fs" => Some(include_str!("library/mini-oof.fs")),
        b"test/ttester.fs" | b"test/tester.fs" => Some(include_str!("library/tester.fs")),
        _ => BUILT_IN.split(' ').any(|each| each.as_bytes() == name).then_some(""),
    }
}
