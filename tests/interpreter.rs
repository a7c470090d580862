//! The text interpreter's limits and reports.

mod common;

use common::{evaluate, run};

#[test]
fn a_macro_that_never_stops_is_refused_and_the_system_goes_on() {
    for body in [
        "1. 2lit,",
        "postpone scope drop",
        "s\" a-local-with-a-name-that-goes-on-for-a-while-and-then-some-more-and-more\" (local)",
        ":noname drop",
        "wordlist drop",
    ] {
        let code = format!(
            "marker back  : macro begin {body} again ; immediate  s\" : victim macro ;\" ' evaluate catch . 2drop \
             back  : next {{: a :}} a if 7 . then ; 1 next bye"
        );
        assert_eq!(evaluate(&code).success(), "-8 7 ", "with `{body}`");
    }
}

#[test]
fn each_of_thousands_of_locals_keeps_its_value() {
    let count = 20_000;
    let declarations: String = (0..count).map(|n| format!("{n} {{ l{n} }} l0 if leave then\n")).collect();
    let uses: String = (0..count).map(|n| format!("L{n} +\n")).collect();
    let program = format!(": sum 0 1 0 do\n{declarations}{uses}loop ; sum .");
    assert_eq!(run(&[] as &[&str], program).success(), format!("{} ", count * (count - 1) / 2));
}
