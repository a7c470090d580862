//! What belongs to one processor is in the specs and in the `target` modules, and nowhere else.

use crate::common::project_path;
use std::fs;
use std::path::{Path, PathBuf};

/// Processors, their makers' assemblers and disassemblers, and registers that no other has.
const NAMES: &str = "x64 x86 amd64 a64 aarch64 arm64 intel iced rax rbx rcx rdx rsi rdi rbp rsp rip eax edx \
                     xmm0 xmm1 xmm15 ymm0 sse2 avx avx2 neon";

fn sources(path: &Path, found: &mut Vec<PathBuf>) {
    if path.is_dir() && !path.ends_with("target") {
        for entry in fs::read_dir(path).unwrap() {
            sources(&entry.unwrap().path(), found);
        }
    } else if path.extension().is_some_and(|ending| ending == "rs" || ending == "fs") {
        found.push(path.into());
    }
}

#[test]
fn no_processor_is_named_outside_the_target_modules() {
    let mut files = Vec::new();
    for root in ["src", "codegen-macros", "build.rs"] {
        sources(&project_path(root), &mut files);
    }
    assert!(files.len() > 100);
    let mut leaks = Vec::new();
    for file in files {
        for (index, line) in fs::read_to_string(&file).unwrap().lines().enumerate() {
            for word in line.split(|each: char| !each.is_ascii_alphanumeric()) {
                if NAMES.split(' ').any(|name| name.eq_ignore_ascii_case(word)) {
                    leaks.push(format!("{}:{}: {word}", file.display(), index + 1));
                }
            }
        }
    }
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}
