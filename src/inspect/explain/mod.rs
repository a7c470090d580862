//! One self-contained page on how a word was compiled, from its source to its machine code.

mod lattice;

use super::listing::{describe_step, step_instructions, with_final_code};
use super::{blocks, see, source};
use crate::dictionary::Dictionary;
use crate::interpreter::System;
use crate::ir::WordId;
use crate::native::Compiled;
use crate::runtime::{Outcome, Throw};
use lattice::Lattice;
use std::fmt::Write;

/// A page of this many operations takes about 30 MB.
const MOST_OPERATIONS: usize = 10_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Page,
    /// The lattice alone, as SVG.
    Picture,
}

/// For element content and quoted attributes. XML has no way to hold most control characters.
fn escape(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{FFFD}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub fn render(forth: &mut System, word: WordId, format: Format) -> Outcome<String> {
    let (limits, mut passes) = (forth.native.settings.limits, Vec::<(&str, String)>::new());
    let mut watcher = |pass, graph: &_, dictionary: &_| {
        let text = blocks::graph(graph, dictionary);
        if passes.last().is_none_or(|(_, last)| *last != text) {
            passes.push((pass, text));
        }
    };
    let drawn = with_final_code(forth, word, &mut watcher, |compiled, dictionary| {
        let lattice = (compiled.body.ops.len() <= MOST_OPERATIONS)
            .then(|| Lattice::new(compiled, dictionary, limits))?;
        Some(match format {
            Format::Picture => [
                lattice.draw(&lattice.rows(), false, &format!("<style>\n{}</style>", lattice::STYLE)),
                String::new(),
            ],
            Format::Page => {
                [selection(&lattice, compiled, dictionary), blocks::stack_ir(&compiled.body.ops, dictionary)]
            }
        })
    })?;
    let Some([selection, selected]) = drawn else {
        let message = format!(
            "`{}` has more than {MOST_OPERATIONS} operations, too many to draw; use `see-code`",
            forth.dictionary[word].display_name()
        );
        return Err(forth.fail(Throw::UNSUPPORTED, message));
    };
    if format == Format::Picture {
        return Ok(selection);
    }
    let stored = blocks::stack_ir(&forth.dictionary.body(word).unwrap_or_default(), &forth.dictionary);
    let mut stages = vec![("compile", "stack IR, as the word keeps it", stored)];
    stages.extend(passes.into_iter().map(|(pass, text)| {
        (
            pass,
            if pass == "translate" {
                "values in basic blocks, with calls inlined"
            } else {
                "the blocks after this pass"
            },
            text,
        )
    }));
    if stages.len() > 1 || stages[0].2 != selected {
        stages.push(("lower", "stack IR, as the selector reads it", selected));
    }
    Ok(page(forth, word, &stages, &selection))
}

fn page(forth: &System, word: WordId, stages: &[(&str, &str, String)], selection: &str) -> String {
    let [name, place, source] = [
        forth.dictionary[word].display_name().into(),
        source::place(forth, word),
        source::excerpt(forth, word).unwrap_or_else(|| see::render(forth, word)),
    ]
    .map(|text| escape(&text));
    let mut ir = String::new();
    for (index, (stage, what, text)) in stages.iter().enumerate() {
        let (lines, open) = (
            text.lines().count(),
            if index + 1 == stages.len() || text.lines().count() <= 12 { " open" } else { "" },
        );
        let _ = writeln!(
            ir,
            "<details{open}><summary><b>{stage}</b> <span>{what}; {lines} lines</span></summary><pre>{}</pre></details>",
            escape(text)
        );
    }
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{name}: how it was compiled</title>\n<style>\n{}{}</style>\n\
         <h1>{name}</h1>\n<p>{place} · <a href=\"#ir\">IR</a> · <a href=\"#selection\">lattice and machine code</a></p>\n\
         <h2>Source</h2>\n<pre id=\"source\">{source}</pre>\n\
         <h2 id=\"ir\">IR after each pass that changed it</h2>\n{ir}\
         <h2 id=\"selection\">The selector's lattice, and the machine code</h2>\n{selection}</html>\n",
        include_str!("page.css"),
        lattice::STYLE
    )
}

/// Each row of the lattice, above the steps that it shows.
fn selection(lattice: &Lattice, compiled: &Compiled, dictionary: &Dictionary) -> String {
    let Compiled { body, plan, code, .. } = compiled;
    let mut html = format!(
        "<p>Operations run across; down is the number of stack items in registers. The bold path is the one chosen, \
         with the cost of each step. Faint edges were rejected: point at one for its cost. An arch is a superinstruction, \
         and an upright edge a spill or a reload. Weighted by loop depth, the path costs {}; its code takes {} bytes.</p>\n",
        plan.cost,
        code.bytes.len()
    );
    for row in lattice.rows() {
        html += "<div class=\"row\">";
        html += &lattice.draw(std::slice::from_ref(&row), true, "");
        html += "<table><tr><th>step<th>states<th>cost<th>machine code\n";
        for (index, step) in row.clone().zip(&plan.steps[row]) {
            let lines = step_instructions(compiled, index).into_iter();
            let lines: Vec<_> = lines
                .map(|(address, text)| {
                    format!("<span class=\"address\">{address:X}</span>  {}", escape(&text))
                })
                .collect();
            let (what, cost) = (escape(&describe_step(step, &body.ops, dictionary)), step.variant.cost);
            let _ = writeln!(
                html,
                "<tr id=\"step-{index}\"><td>{what}<td>{}→{}<td>{cost}<td>{}</tr>",
                step.before,
                step.after,
                lines.join("\n")
            );
        }
        html += "</table></div>\n";
    }
    html
}
