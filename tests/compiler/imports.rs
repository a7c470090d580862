//! Imports run one way: between the library's modules in the order that `src/lib.rs` lists them, and
//! between the files and folders within any folder. What a folder's `mod.rs` defines, all its files may use.

use crate::common::project_path;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// A module's names from the top of `src/` down.
type ModulePath = Vec<String>;

/// The code of each Rust file in a folder and those within it, without comments.
fn read_modules(folder: &Path, module: &[String], modules: &mut BTreeMap<ModulePath, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path: PathBuf = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let inner = if name == "mod" { module.to_vec() } else { [module, &[name]].concat() };
        if path.is_dir() {
            read_modules(&path, &inner, modules);
        } else if path.extension() == Some("rs".as_ref()) {
            let text = fs::read_to_string(path).unwrap();
            let code = text.split("#[cfg(test)]").next().unwrap().lines();
            modules.insert(
                inner,
                code.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n"),
            );
        }
    }
}

/// The paths that `text` starts with: `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn expand(text: &mut &str, mut path: Vec<String>, paths: &mut Vec<Vec<String>>) {
    loop {
        *text = text.trim_start();
        if let Some(rest) = text.strip_prefix('{') {
            *text = rest;
            loop {
                expand(text, path.clone(), paths);
                let end = text.find([',', '}']).unwrap();
                let is_last = text[end..].starts_with('}');
                *text = &text[end + 1..];
                if is_last {
                    return;
                }
            }
        }
        let (name, rest) =
            text.split_at(text.find(|each: char| !each.is_alphanumeric() && each != '_').unwrap_or(0));
        path.push(name.into());
        *text = rest.strip_prefix("::").unwrap_or(rest);
        if !rest.starts_with("::") {
            return paths.push(path);
        }
    }
}

/// Every path in some code that follows `marker`.
fn paths_after(marker: &str, code: &str) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    for (start, _) in code.match_indices(marker).filter(|(start, _)| !code[..*start].ends_with("::")) {
        expand(&mut &code[start + marker.len()..], Vec::new(), &mut paths);
    }
    paths
}

/// The module that defines what `path` names, seen from `module`.
fn resolve(modules: &BTreeMap<ModulePath, String>, mut module: ModulePath, path: &[String]) -> ModulePath {
    for name in path {
        let child = [&module[..], std::slice::from_ref(name)].concat();
        if name == "super" {
            module.pop();
        } else if modules.contains_key(&child) {
            module = child;
        } else {
            // A name that the module passes on belongs to the file that it comes from.
            let imports = modules.get(&module).map_or(Vec::new(), |code| paths_after("use ", code));
            let origin = imports.iter().find(|import| import.len() > 1 && import.last() == Some(name));
            return origin
                .map_or(module.clone(), |origin| resolve(modules, module, &origin[..origin.len() - 1]));
        }
    }
    module
}

/// For each folder, which of its entries import which.
fn imports_by_folder() -> BTreeMap<ModulePath, BTreeSet<(String, String)>> {
    let (mut modules, mut folders) = (BTreeMap::new(), BTreeMap::<_, BTreeSet<_>>::new());
    read_modules(&project_path("src"), &[], &mut modules);
    for (module, code) in &modules {
        for (marker, start) in [("crate::", &[][..]), ("super::", &module[..module.len() - 1])] {
            for path in paths_after(marker, code) {
                let imported = resolve(&modules, start.to_vec(), &path);
                let shared = module.iter().zip(&imported).take_while(|(a, b)| a == b).count();
                if let (Some(from), Some(to)) = (module.get(shared), imported.get(shared)) {
                    folders.entry(module[..shared].to_vec()).or_default().insert((from.clone(), to.clone()));
                }
            }
        }
    }
    folders
}

#[test]
fn modules_import_only_those_listed_before_them() {
    let listing = fs::read_to_string(project_path("src/lib.rs")).unwrap();
    let modules: Vec<_> = listing
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'))
        .collect();
    let imports = &imports_by_folder()[&Vec::new()];
    assert!(imports.contains(&("interpreter".into(), "runtime".into())));
    let place = |module: &str| modules.iter().position(|&listed| listed == module);
    for (from, to) in imports {
        assert!(place(to) < place(from), "`{from}` imports `crate::{to}`");
    }
}

#[test]
fn no_folder_has_a_circle_of_imports() {
    let mut circles = Vec::new();
    let folders = imports_by_folder();
    assert!(folders[&vec!["runtime".to_owned()]].contains(&("stack".into(), "throw".into())));
    for (folder, mut imports) in folders {
        // An import can be part of a circle only if others lead to it and on from it.
        loop {
            let all = imports.clone();
            imports.retain(|(from, to)| {
                all.iter().any(|(_, other)| other == from) && all.iter().any(|(other, _)| other == to)
            });
            if imports == all {
                break;
            }
        }
        circles.extend(
            imports.iter().map(|(from, to)| format!("src/{}: {from} imports {to}", folder.join("/"))),
        );
    }
    assert!(circles.is_empty(), "these imports form circles:\n{}", circles.join("\n"));
}
