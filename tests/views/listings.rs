//! SEE, LOCATE, XSEE and the table.

use super::common::{self, ScratchFolder, evaluate};
use super::{assert_golden, masked, run_here};
use serde_json::Value;

const COLON_WORDS: &str = "sign-of loops search spin choose data guard mean array twice unless macros tangled lookup pairs scale collatz";

fn each(view: &str, words: &str) -> String {
    words.split(' ').map(|word| format!("{view} {word} ")).collect()
}

#[test]
fn see_shows_every_kind_of_word() {
    let words = format!("{COLON_WORDS} five v count# hook ten dup cells if ?dup");
    assert_golden("see.txt", &masked(&run_here(&["shapes.fs", "-e", &each("see", &words)]).success()));
}

#[test]
fn what_see_shows_compiles_to_the_same_code() {
    // Strings lie at other addresses the second time.
    let plans = |redefinitions: &str| {
        let listing =
            run_here(&["-O0", "shapes.fs", "-e", redefinitions, "-e", &each("simple-see", COLON_WORDS)])
                .success();
        listing.lines().filter(|line| !line.contains('$')).collect::<Vec<_>>().join("\n")
    };
    assert_eq!(plans(&run_here(&["shapes.fs", "-e", &each("see", COLON_WORDS)]).success()), plans(""));
}

#[test]
fn see_and_locate_take_every_built_in_word() {
    let code = ": show dup name-see name>string ['] locate execute-parsing true ; ' show forth-wordlist traverse-wordlist";
    let shown = evaluate(code).success();
    assert!(shown.matches("\n: ").count() > 300 && shown.contains("<pathforth>/kernel.fs:"));
    let raw: Vec<_> =
        shown.lines().filter(|line| line.contains("branch L") || line.contains("local@")).collect();
    assert!(raw.is_empty(), "{raw:?}");
}

#[test]
fn xt_see_and_name_see_are_see() {
    let shown = |code: &str| evaluate(&format!(": one 1 ; {code}")).success();
    assert_eq!(shown("' one xt-see"), "\n: one ( -- x )\n  1 ;\n");
    assert_eq!(shown("s\" one\" find-name name-see"), shown("see one"));
    assert_eq!(shown(":noname one ; xt-see"), "\n:noname ( -- x )\n  one ;\n");
    assert!(evaluate("5 xt-see").failure().contains("5 is not the xt of a word"));
}

#[test]
fn locate_shows_the_source() {
    let folder = ScratchFolder::new();
    folder.write("a.fs", "1 drop\r\n\\ Makes a table.\r\n: table\r\n\tcreate\r\n  does> + ;\r\ntable t\r\n");
    let shown = folder.run(&["a.fs", "-e", "locate table locate t locate dup"], "").success();
    assert_golden("locate.txt", &masked(&shown));
}

#[test]
fn xsee_shows_blocks_before_and_after() {
    assert_golden("xsee.txt", &run_here(&["small.fs", "-e", "xsee clamp xsee add-up"]).success());
}

#[test]
fn table_lists_a_primitive() {
    let listing = common::run(&["table", "negate"], "").success();
    assert_golden("table.txt", &masked(listing.split_inclusive("\n\n").next().unwrap()));
    assert!(listing.lines().last().unwrap().starts_with("primitives 1, superinstructions "));
    assert!(common::run(&["table", "-rot"], "").success().starts_with("-rot "));
    assert!(common::run(&["table", "emit"], "").failure().contains("`emit` is not a primitive"));
    assert!(common::run(&["table", "um* um*"], "").failure().contains("no superinstruction covers"));
}

#[test]
fn table_says_why_a_variant_is_missing() {
    let refusal = |sequence| common::run(&["table", sequence], "").failure();
    assert!(refusal("5 /mod").contains("no form takes this input as a literal"));
    assert!(refusal("5000000000 xor").contains("only from -2147483648 to 2147483647"));
    assert!(refusal("dup (home@) xor").contains("the optimiser, which writes no copies"));
    assert!(refusal("(home@) negate negate").contains("need a `superinstruction`"));
    let listing = common::run(&["table", "(home@) negate"], "").success();
    assert!(
        listing.starts_with("`(home@) negate` alone is left out: an operand would be copied"),
        "{listing}"
    );
    assert!(common::run(&["table", "exit"], "").success().contains("none from 0f1 0f2 0f3 1f1"));
}

#[test]
fn table_as_json_holds_every_variant() {
    let document: Value = serde_json::from_str(&common::run(&["table", "--json"], "").success()).unwrap();
    let patterns = document["patterns"].as_array().unwrap();
    let variants = || patterns.iter().flat_map(|pattern| pattern["variants"].as_array().unwrap());
    let in_table: usize = pathforth::table::Pattern::all().map(|pattern| pattern.variants().len()).sum();
    assert_eq!((variants().count(), &document["totals"]["variants"]), (in_table, &in_table.into()));
    let mut instructions = variants().flat_map(|variant| variant["instructions"].as_array().unwrap());
    assert_eq!(instructions.find(|text| text.as_str().unwrap().contains("bad")), None);
    let mut negate = patterns.iter().find(|pattern| pattern["name"] == "negate").unwrap().clone();
    negate["variants"].as_array_mut().unwrap().truncate(1);
    assert_golden("table.json", &masked(&format!("{negate:#}\n")));
}

#[test]
fn a_file_named_like_a_command_runs_by_its_path() {
    assert_eq!(ScratchFolder::new().write("table", "1 2 + .").run(&["./table"], "").success(), "3 ");
}
