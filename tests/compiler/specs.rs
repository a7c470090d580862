//! Spec files: those that must be refused, and the example of a new primitive.

use crate::common::{assert_golden, files_in, project_path};
use pathforth_spec::table::{Bank, OperandShape};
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

fn primitives() -> Vec<SpecFile> {
    read_folder(&project_path("primitives")).unwrap()
}

#[test]
fn a_renamed_primitive_keeps_its_superinstructions() {
    let mut files = primitives();
    for file in &mut files {
        file.text = file.text.replace("(home@)", "(from-home)").replace("fover", "float-over");
    }
    let table = build(&files).unwrap_or_else(|report| panic!("{report}"));
    assert_eq!(table.patterns.len(), pathforth::table::Pattern::all().len());
}

#[test]
fn a_role_that_no_primitive_plays_is_reported() {
    let mut files = primitives();
    for file in &mut files {
        file.text = file.text.replacen("fuses_as copy_second;", "", 1);
    }
    let report = build(&files).err().unwrap();
    assert!(report.contains("`copy_second` for cells is not"), "{report}");
}

#[test]
fn forms_take_prefixes_and_vector_operands() {
    let text = r#"
        /// Add n to a cell in one step, and give what was there.
        primitive "fetch-add" (n addr -- old) {
            updates 8;
            means { old = machine.load(addr, 8)?; machine.store(addr, 8, old.wrapping_add(n))? }
            x64 (n: reg, addr: address) -> (old = n) { lock xadd QWORD [addr], n }
        }
        /// The top bits of 16 bytes.
        internal primitive "signs" (addr -- bits) {
            reads 16;
            x64 (addr: reg) -> (bits: reg) { movdqu xmm0, OWORD [addr]; pmovmskb bits.d, xmm0 }
        }
        /// The third cell of four.
        internal primitive "third-cell" (addr -- bits) {
            reads 32;
            x64 (addr: reg, v: float_temp) -> (bits: reg) {
                vmovdqu v.y, YWORD [addr]; vextracti128 xmm0, v.y, 1; vmovq bits, xmm0; vzeroupper
            }
        }
        address "base" => [base];"#;
    let table = build(&[SpecFile { name: "wide.prim".into(), text: text.into() }])
        .unwrap_or_else(|report| panic!("{report}"));
    let encoding = |mnemonic: &str| table.encodings.iter().find(|each| each.mnemonic == mnemonic).unwrap();
    assert_eq!(encoding("xadd").prefix.as_deref(), Some("lock"));
    assert_eq!(encoding("movdqu").shapes[0], OperandShape::Register(Bank::Float, 16));
    assert_eq!(encoding("vmovdqu").shapes[0], OperandShape::Register(Bank::Float, 32));
    assert!(table.features.contains(&"avx2".into()));
}

#[test]
fn the_example_adds_a_primitive_and_a_superinstruction() {
    let [mut files, example] =
        ["primitives", "examples/new-primitive"].map(|folder| read_folder(&project_path(folder)).unwrap());
    // A reader may have copied it there already.
    files.retain(|file| file.name != example[0].name);
    let table = build(&[files, example].concat()).unwrap_or_else(|report| panic!("{report}"));
    let mnemonics_of = |words: &[&str]| {
        let name = |token: &pathforth_spec::table::PatternToken| {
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
