//! Spec files: those that must be refused, and the example of a new primitive.

use crate::common::{assert_golden, files_in, project_path};
use pathforth_spec::{SpecFile, build, read_folder};

/// The few words that the rejected specs use.
const BASE: &str = r#"/// Copy the top item.
primitive "dup" (a -- a a) {}

/// Add.
primitive "+" (a b -- sum) {
    means { sum = a.wrapping_add(b) }
    x64 (a: reg, b: reg) -> (sum = a) { add a, b }
}
"#;

#[test]
fn each_mistake_is_refused_with_its_place_and_a_hint() {
    for path in files_in("tests/rejected", "prim") {
        let name = path.file_name().unwrap().to_string_lossy().into_owned();
        let files = [
            SpecFile { name: "base.prim".into(), text: BASE.into() },
            SpecFile { name: name.clone(), text: std::fs::read_to_string(&path).unwrap() },
        ];
        let report = build(&files).err().unwrap_or_else(|| format!("{name} was accepted"));
        assert_golden(path.with_extension("txt"), &format!("{report}\n"));
        assert!(report.contains(&format!("--> {name}:")) && report.contains("= help: "), "{report}");
    }
}

#[test]
fn removing_a_file_names_the_specs_that_need_it() {
    let mut files = read_folder(&project_path("primitives")).unwrap();
    files.retain(|file| file.name != "primitives/double.prim");
    let report = build(&files).err().unwrap();
    assert!(
        report.contains("`m*` is not a primitive") && report.contains("primitives/division.prim:"),
        "{report}"
    );
}

#[test]
fn the_example_adds_a_primitive_and_a_superinstruction() {
    let [mut files, example] =
        ["primitives", "examples/new-primitive"].map(|folder| read_folder(&project_path(folder)).unwrap());
    // A reader may have copied it there already.
    files.retain(|file| file.name != example[0].name);
    let table = build(&[files, example].concat()).unwrap_or_else(|report| panic!("{report}"));
    let mnemonics_of = |words: &[&str]| {
        let name = |token: &pathforth_spec::table::Token| {
            table.primitives[usize::from(token.primitive)].name.as_str()
        };
        let pattern =
            table.patterns.iter().find(|pattern| pattern.tokens.iter().map(name).eq(words.iter().copied()));
        let variants = &pattern.unwrap_or_else(|| panic!("no pattern for {words:?}")).variants;
        assert!((0..=3).all(|cached| variants.iter().any(|variant| variant.before[0] == cached)));
        let rows = &variants.iter().min_by_key(|variant| variant.cost).unwrap().rows;
        let encodings =
            rows.iter().map(|&row| &table.encodings[usize::from(table.rows[usize::from(row)].encoding)]);
        encodings.map(|encoding| encoding.mnemonic.as_str()).collect::<Vec<_>>()
    };
    assert_eq!(mnemonics_of(&["bit-count-diff"]), ["xor", "popcnt"]);
    assert_eq!(mnemonics_of(&["(lit)", "bit-count-diff"]), ["xor", "popcnt"]);
    assert_eq!(mnemonics_of(&["bit-count-diff", "(lit)", "=", "(0branch)"]), ["cmp", "jne"]);
}
