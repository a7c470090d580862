//! How much was compiled in a run, and how long each stage took.

use super::record::Record;
use crate::interpreter::System;
use crate::ir::WordId;
use crate::native::Stage;
use std::fmt::Write;

pub fn render(forth: &System, record: &Record) -> String {
    let defined = (0..forth.dictionary.count() as u32).filter(|&word| !forth.builtins.includes(WordId(word)));
    let [plain, optimised] = &record.words;
    let is_own = |&&(word, _): &&(WordId, _)| !forth.builtins.includes(word);
    let counts = [
        ("words defined", defined.count()),
        ("words compiled", plain.union(optimised).filter(is_own).count()),
        ("  optimised", optimised.iter().filter(is_own).count()),
        ("code bytes", record.bytes.iter().sum()),
        ("  optimised", record.bytes[1]),
    ];
    let mut text = String::new();
    for (what, count) in counts {
        let _ = writeln!(text, "{what:<16}{count:>10}");
    }
    let times = Stage::ALL.map(|stage| (stage.name(), forth.native.observer.time(stage).as_secs_f64()));
    let total: f64 = times.iter().map(|(_, time)| time).sum();
    for (what, time) in times.into_iter().chain([("total", total)]) {
        let _ = writeln!(text, "{what:<16}{:>10.3} ms {:5.1}%", time * 1e3, 100.0 * time / total);
    }
    text
}
