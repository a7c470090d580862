//! `pathforth explain`, and its page in a real browser.

use super::common::{self, ScratchFolder, project_path};
use super::{assert_golden, masked, run_here};
use serde_json::Value;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

fn explain(arguments: &[&str], output: &str) -> String {
    let folder = ScratchFolder::new();
    let path = folder.path().join(output);
    run_here(&[&["explain"], arguments, &["-o", path.to_str().unwrap()]].concat()).success();
    fs::read_to_string(path).unwrap()
}

/// What probe.js finds when Chromium shows the page on a word.
fn in_browser(source: &str, word: &str, dark: bool) -> Value {
    let folder = ScratchFolder::new();
    folder.write("a.fs", source).run(&["explain", "a.fs", word, "-o", "a.html"], "").success();
    let [page, probe] = [folder.path().join("a.html"), project_path("tests/views/probe.js")]
        .map(|path| fs::read_to_string(path).unwrap());
    folder.write("probed.html", format!("{page}<script>{probe}</script>"));
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
    ]);
    chromium.args(["--disable-component-update", "--disable-sync", "--window-size=1200,900", "--dump-dom"]);
    // Chromium does not start as root with its sandbox.
    chromium.args((folder.path().metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    chromium.arg(format!("--blink-settings=preferredColorScheme={}", u8::from(!dark)));
    chromium.arg(format!("--user-data-dir={}/profile", folder.path().display()));
    let dom =
        common::finish(chromium.arg(format!("file://{}/probed.html", folder.path().display())), "").success();
    let found: Value =
        serde_json::from_str(dom.split("<body>").nth(1).unwrap().split("</body>").next().unwrap()).unwrap();
    assert_eq!(found["dark"], dark);
    assert!(found["contrast"].as_f64().unwrap() >= 4.5, "{found}");
    assert!(found["rejectedOpacity"].as_f64().unwrap() < 0.5);
    assert!(
        found["tooltips"].as_array().unwrap().iter().all(|tip| tip.as_str().unwrap().contains("cost ")),
        "{found}"
    );
    assert_eq!([&found["overlaps"], &found["fetched"]], [0, 0]);
    assert_eq!(found["scrollsSideways"], false);
    assert_eq!(found["linked"], found["chosen"]);
    found
}

#[test]
#[ignore = "needs chromium; .ci/run runs it"]
fn names_stay_text_in_a_light_browser() {
    let source = "create <b>&amp;\n: </title><i> <# <b>&amp; holds 0. #> ;";
    let found = in_browser(source, "</title><i>", false);
    assert_eq!(found["heading"], "</title><i>");
    assert_eq!(found["source"], "    2 | : </title><i> <# <b>&amp; holds 0. #> ;\n");
    assert!(found["operations"].as_array().unwrap().contains(&"&<b>&amp;".into()), "{found}");
}

#[test]
#[ignore = "needs chromium; .ci/run runs it"]
fn two_hundred_words_fit_a_dark_browser() {
    let body: String =
        (0..20).map(|n| format!("over {n} + c@ dup if rot xor swap else drop then\n")).collect();
    let found = in_browser(&format!(": long {body} ;"), "long", true);
    assert!(found["rows"].as_u64().unwrap() > 5, "{found}");
}

#[test]
fn the_page_is_as_recorded() {
    let page = explain(&["-O0", "small.fs", "<#>"], "a.html");
    assert_golden("explain.html", &masked(page.split("</style>\n").nth(1).unwrap()));
}

#[test]
fn the_page_shows_the_passes_that_changed_the_ir() {
    let page = explain(&["small.fs", "add-up"], "a.html");
    let shown = |pass: &str| page.contains(&format!("<b>{pass}</b>"));
    assert!(shown("compile") && shown("translate") && shown("lower") && !shown("tail"));
}

#[test]
fn the_picture_in_the_docs_is_current() {
    common::assert_golden("docs/lattice.svg", &explain(&["-O0", "lattice.fs", "mix"], "a.svg"));
}

#[test]
fn mistakes_are_named() {
    let report = |word: &str, output: &str| run_here(&["explain", "small.fs", word, "-o", output]).failure();
    assert!(report("clamb", "/dev/null").contains("did you mean `clamp`?"));
    assert!(report("clamp", "/dev/null/a.html").contains("cannot write `/dev/null/a.html`"));
    let folder = ScratchFolder::new();
    folder.write("a.fs", format!(": huge {} ;", "dup ".repeat(10_001)));
    assert!(
        folder
            .run(&["explain", "-O0", "a.fs", "huge", "-o", "a.html"], "")
            .failure()
            .contains("too many to draw")
    );
}

#[test]
fn the_source_is_never_overwritten() {
    let folder = ScratchFolder::new();
    let report = folder.write("a.fs", ": a ;").run(&["explain", "a.fs", "a", "-o", "./a.fs"], "").failure();
    assert!(report.contains("is a source file"), "{report}");
    assert_eq!(fs::read_to_string(folder.path().join("a.fs")).unwrap(), ": a ;");
}
