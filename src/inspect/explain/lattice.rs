//! Draws the selector's search: positions across, cache states down.

use super::escape;
use crate::dictionary::Dictionary;
use crate::inspect::listing::{describe_op, describe_step, step_instructions};
use crate::native::Compiled;
use crate::select::matching::Matches;
use crate::select::{Limits, Step};
use crate::table::{Bank, State};
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

/// These colours can be read on white and on black, for a picture that stands alone.
pub const STYLE: &str = include_str!("lattice.css");
/// In pixels. A longer lattice goes on in another row, as music does.
const WIDEST_ROW: usize = 1040;
const LEFT: usize = 76;
const TOP: usize = 52;
const STATE_HEIGHT: usize = 40;
const CHARACTER_WIDTH: usize = 8;
const LONGEST_NAME: usize = 20;

pub struct Lattice<'a> {
    compiled: &'a Compiled<'a>,
    dictionary: &'a Dictionary,
    matches: Matches,
    /// Those shown: with floats, only the numbers of them that the chosen path caches.
    states: Vec<State>,
    names: Vec<String>,
    /// The distance of each position from the first.
    offsets: Vec<usize>,
}

impl<'a> Lattice<'a> {
    pub fn new(compiled: &'a Compiled<'a>, dictionary: &'a Dictionary, limits: Limits) -> Lattice<'a> {
        let (ops, mut matches) = (&compiled.body.ops, Matches::default());
        matches.find(ops, limits).expect("the selector has just found them");
        let on_path = || compiled.plan.steps.iter().flat_map(|step| [step.before, step.after]);
        let is_shown = |state: &State| {
            matches.allows(*state)
                && on_path().any(|own| own.cached(Bank::Float) == state.cached(Bank::Float))
        };
        let states = (0..16).map(State).filter(is_shown).collect();
        let names: Vec<String> = ops.iter().map(|&op| describe_op(op, dictionary)).collect();
        let widths =
            names.iter().map(|name| (name.chars().count().min(LONGEST_NAME) * CHARACTER_WIDTH + 16).max(56));
        let ends = widths.scan(0, |end, width| {
            *end += width;
            Some(*end)
        });
        let offsets = [0].into_iter().chain(ends).collect();
        Lattice { compiled, dictionary, matches, states, names, offsets }
    }

    /// The steps of each row.
    pub fn rows(&self) -> Vec<Range<usize>> {
        let (steps, mut rows): (_, Vec<Range<usize>>) = (&self.compiled.plan.steps, vec![Range::default()]);
        for (index, step) in steps.iter().enumerate() {
            let row = rows.last_mut().expect("there is always one");
            let width = self.offsets[step.covers().end] - self.offsets[steps[row.start].at as usize];
            if row.start < index && !step.covers().is_empty() && LEFT + width > WIDEST_ROW {
                rows.push(index..index + 1);
            } else {
                row.end = index + 1;
            }
        }
        rows
    }

    fn y(&self, state: State) -> Option<usize> {
        self.states.iter().position(|&shown| shown == state).map(|index| TOP + index * STATE_HEIGHT)
    }

    fn positions(&self, row: &Range<usize>) -> Range<usize> {
        let steps = &self.compiled.plan.steps;
        steps[row.start].at as usize..steps[row.end - 1].covers().end
    }

    /// One picture of some rows. With `linked`, each chosen step leads to the element `step-N`.
    pub fn draw(&self, rows: &[Range<usize>], linked: bool, style: &str) -> String {
        let span = |row: &Range<usize>| {
            self.offsets[self.positions(row).end] - self.offsets[self.positions(row).start]
        };
        let (width, row_height) = (
            LEFT + rows.iter().map(span).max().unwrap_or(0) + 28,
            TOP + self.states.len() * STATE_HEIGHT - 12,
        );
        let height = row_height * rows.len();
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"lattice\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">{style}\n"
        );
        for (number, row) in rows.iter().enumerate() {
            let _ = writeln!(svg, "<g transform=\"translate(0 {})\">", number * row_height);
            let positions = self.positions(row);
            let x = |position: usize| LEFT + self.offsets[position] - self.offsets[positions.start];
            self.draw_grid(&mut svg, &positions, &x);
            self.draw_rejected(&mut svg, &positions, &x, &self.compiled.plan.steps[row.clone()]);
            row.clone().for_each(|step| self.draw_chosen(&mut svg, step, &x, linked));
            svg += "</g>\n";
        }
        svg + "</svg>\n"
    }

    fn draw_grid(&self, svg: &mut String, positions: &Range<usize>, x: &dyn Fn(usize) -> usize) {
        let ys = || self.states.iter().filter_map(|&state| self.y(state));
        for (state, y) in self.states.iter().zip(ys()) {
            let _ = writeln!(svg, "<text class=\"state\" x=\"2\" y=\"{}\">{state} cached</text>", y + 4);
        }
        for position in positions.clone() {
            let name: String = self.names[position].chars().take(LONGEST_NAME).collect();
            let _ = writeln!(
                svg,
                "<text class=\"op\" x=\"{}\" y=\"16\">{}</text>",
                x(position).midpoint(x(position + 1)),
                escape(&name)
            );
        }
        let transitions =
            [Bank::Data, Bank::Float].into_iter().flat_map(|bank| self.matches.transitions(bank));
        let costs: String = transitions
            .filter(|edge| edge.mask == 3 && edge.before.abs_diff(edge.after) == 1)
            .map(|edge| format!("\n{} to {}: cost {}", edge.before, edge.after, edge.cost))
            .collect();
        for x in (positions.start..=positions.end).map(x) {
            let (bottom, dots) =
                (ys().next_back().unwrap_or(TOP), ys().map(|y| format!("M{x} {y}h0")).collect::<String>());
            let _ = writeln!(
                svg,
                "<path class=\"moves\" d=\"M{x} {TOP}V{bottom}\"><title>spills and reloads{costs}</title></path><path class=\"nodes\" d=\"{dots}\"/>"
            );
        }
    }

    /// Of several edges between two nodes, only the cheapest is drawn.
    fn draw_rejected(
        &self,
        svg: &mut String,
        positions: &Range<usize>,
        x: &dyn Fn(usize) -> usize,
        chosen: &[Step],
    ) {
        for position in positions.clone() {
            let mut cheapest = BTreeMap::new();
            for (edge, &state) in
                self.matches.at(position).flat_map(|edge| self.states.iter().map(move |state| (edge, state)))
            {
                let Some(after) = edge.follow(state).filter(|&after| self.y(after).is_some()) else {
                    continue;
                };
                let cost = cheapest.entry((usize::from(edge.length), state.0, after.0)).or_insert(edge.cost);
                *cost = edge.cost.min(*cost);
            }
            for step in chosen.iter().filter(|step| step.at as usize == position) {
                cheapest.remove(&(step.covers().len(), step.before.0, step.after.0));
            }
            for ((length, before, after), cost) in cheapest {
                let what = self.names[position..position + length].join(" ");
                let ends = [(x(position), before), (x(position + length), after)]
                    .map(|(x, state)| (x, self.y(State(state)).unwrap_or(TOP)));
                let title = format!("{what}\n{}->{}, cost {cost}", State(before), State(after));
                *svg += &edge("rejected", ends, length, cost, &title);
            }
        }
    }

    fn draw_chosen(&self, svg: &mut String, index: usize, x: &dyn Fn(usize) -> usize, linked: bool) {
        let step = &self.compiled.plan.steps[index];
        if step.adjustment != 0 {
            return;
        }
        let (covers, cost) = (step.covers(), step.variant.cost);
        let ends = [(covers.start, step.before), (covers.end, step.after)]
            .map(|(position, state)| (x(position), self.y(state).unwrap_or(TOP)));
        let mut title = format!(
            "{}\n{}->{}, cost {cost}",
            describe_step(step, &self.compiled.body.ops, self.dictionary),
            step.before,
            step.after
        );
        // Addresses differ from run to run, and a picture that stands alone should not.
        if linked {
            title.extend(
                step_instructions(self.compiled, index)
                    .iter()
                    .map(|(_, instruction)| format!("\n{instruction}")),
            );
        }
        let drawn = edge("chosen", ends, covers.len(), cost.into(), &title);
        *svg += &if linked { format!("<a href=\"#step-{index}\">{drawn}</a>") } else { drawn };
    }
}

/// A superinstruction arches over the nodes that it passes.
fn edge(
    class: &str,
    [(x1, y1), (x2, y2)]: [(usize, usize); 2],
    length: usize,
    cost: f32,
    title: &str,
) -> String {
    let (x, y, arch) =
        (x1.midpoint(x2), y1.midpoint(y2), if length > 1 { (8 + 5 * length).min(34) } else { 0 });
    let path = format!("d=\"M{x1} {y1}Q{x} {} {x2} {y2}\"", y - arch);
    // The cost stands clear of the line, on its upper side.
    let (label_x, label_y) = match y2.cmp(&y1) {
        _ if length == 0 => (x + 12, y + 4),
        Ordering::Equal => (x, y - arch / 2 - 7),
        Ordering::Greater => (x + 10, y - arch / 2 - 6),
        Ordering::Less => (x - 10, y - arch / 2 - 6),
    };
    format!(
        "<g class=\"{class}\"><title>{}</title><path class=\"hit\" {path}/><path class=\"line\" {path}/><text x=\"{label_x}\" y=\"{label_y}\">{cost}</text></g>\n",
        escape(title)
    )
}
