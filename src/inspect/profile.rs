//! Turns the samples of a run into time by word, and by pair of neighbouring variants.

use super::record::{Identity, Piece, Record};
use crate::interpreter::System;
use crate::ir::Op;
use crate::native::Stage;
use crate::runtime::sampler::{self, Sample};
use crate::select::matching::Matches;
use crate::select::{Limits, Step};
use crate::table::{Argument, Boundary, OpFlow, Pattern, Prim};
use std::collections::BTreeMap;
use std::fmt::Write;

const SHOWN_WORDS: usize = 20;
const SHOWN_PAIRS: usize = 10;

/// What a sample is charged to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Word(Identity),
    Other(&'static str),
}

#[derive(Clone, Copy, Default)]
struct Share {
    own: usize,
    /// The part of `own` that was spent in other words' code.
    inlined: usize,
    /// Its own, and that of the words inlined into it.
    total: usize,
}

/// A piece and a step of it, by their indices.
type SampleSite = (usize, usize);

#[derive(Default)]
struct Tally {
    samples: usize,
    owners: BTreeMap<Owner, Share>,
    sites: BTreeMap<SampleSite, usize>,
}

impl Tally {
    fn of(forth: &System, pieces: &[Piece]) -> Tally {
        let (mut tally, mut placed, mut next) = (Tally::default(), Vec::<usize>::new(), 0);
        for (index, sample) in sampler::samples().enumerate() {
            while let Some(piece) = pieces.get(next).filter(|piece| piece.samples_before <= index) {
                // Code grows upward, so whatever lay beyond a new piece has been forgotten.
                placed.truncate(
                    placed.partition_point(|&old| pieces[old].addresses.end <= piece.addresses.start),
                );
                placed.push(next);
                next += 1;
            }
            // A return address lies just beyond its call.
            let address = sample.address.wrapping_sub(sample.in_rust.into());
            let piece = placed.get(placed.partition_point(|&piece| pieces[piece].addresses.end <= address));
            let piece = piece.filter(|&&piece| pieces[piece].addresses.contains(&address));
            let site = piece.map(|&piece| (piece, pieces[piece].step_before(sample.address)));
            tally.add(&owners(forth, sample, site.map(|(piece, step)| (&pieces[piece], step))));
            site.filter(|_| !sample.in_rust)
                .into_iter()
                .for_each(|site| *tally.sites.entry(site).or_default() += 1);
        }
        tally
    }

    fn add(&mut self, owners: &[Owner]) {
        self.samples += 1;
        for (depth, owner) in
            owners.iter().enumerate().filter(|&(depth, owner)| !owners[..depth].contains(owner))
        {
            let share = self.owners.entry(*owner).or_default();
            share.total += 1;
            share.own += usize::from(depth == 0);
            share.inlined += usize::from(depth == 0 && owners.len() > 1);
        }
    }

    fn percent(&self, samples: usize) -> String {
        format!("{:6.1}%", 100.0 * samples as f64 / self.samples as f64)
    }
}

/// Who was running, then the words that this was inlined into.
fn owners(forth: &System, sample: Sample, site: Option<(&Piece, usize)>) -> Vec<Owner> {
    let stage = Stage::ALL[usize::from(sample.tag)];
    match site {
        Some((piece, step)) if !sample.in_rust => piece.words_of(step).map(Owner::Word).collect(),
        _ if stage != Stage::Run => vec![Owner::Other(stage.name())],
        _ => {
            let host = site.and_then(|(piece, step)| piece.host_of(step));
            let host = host.and_then(|host| Some((host, forth.dictionary.get(host)?.position)));
            vec![host.map_or(Owner::Other("entering and leaving Rust"), Owner::Word)]
        }
    }
}

/// Whether `second` takes a result of `first`, and nothing keeps one variant from doing both.
fn could_fuse(first: &[Op], second: &[Op]) -> bool {
    let plain = |op: &Op| op.prim != Prim::LABEL && op.prim.traits.boundary == Boundary::Anywhere;
    let Some(last) = first.last().filter(|op| op.prim.traits.flow == OpFlow::Next) else { return false };
    let is_home = matches!(last.prim.traits.argument, Argument::Home | Argument::FloatHome);
    let reads_home = |op: &Op| {
        (op.prim.traits.argument, op.argument) == (last.prim.traits.argument, last.argument)
            && op.prim.outputs != [0; 3]
    };
    let passes_item = (0..2).any(|bank| {
        let mut depth = 0;
        let takes = second.iter().any(|op| {
            let short = depth < op.prim.inputs[bank];
            depth = depth.saturating_sub(op.prim.inputs[bank]) + op.prim.outputs[bank];
            short
        });
        takes && last.prim.outputs[bank] > 0
    });
    first.iter().chain(second).all(plain)
        && (passes_item || is_home && second.len() > 1 && second.iter().any(reads_home))
}

fn is_covered(ops: &[Op], matches: &mut Matches) -> bool {
    matches.find(ops, Limits::default()).is_ok()
        && matches.at(0).any(|edge| usize::from(edge.length) == ops.len())
}

/// Neighbouring steps with the same two patterns, wherever they stand.
struct Pair {
    patterns: [Pattern; 2],
    samples: usize,
    /// The samples of the hottest of them, its piece and its two steps.
    hottest: (usize, usize, [usize; 2]),
}

fn pairs(tally: &Tally, pieces: &[Piece]) -> Vec<Pair> {
    let (mut pairs, mut matches) = (Vec::<Pair>::new(), Matches::default());
    let mut sampled: Vec<usize> = tally.sites.keys().map(|site| site.0).collect();
    sampled.dedup();
    for index in sampled {
        let Piece { body, steps, .. } = &pieces[index];
        let covering: Vec<(usize, &Step)> = steps
            .iter()
            .map(|(step, _)| step)
            .enumerate()
            .filter(|(_, step)| !step.covers().is_empty())
            .collect();
        for &[(from, first), (to, second)] in covering.array_windows() {
            let samples: usize = tally.sites.range((index, from)..=(index, to)).map(|(_, count)| count).sum();
            if samples == 0
                || !could_fuse(&body.ops[first.covers()], &body.ops[second.covers()])
                || is_covered(&body.ops[first.covers().start..second.covers().end], &mut matches)
            {
                continue;
            }
            let (patterns, hottest) =
                ([first, second].map(|step| step.variant.pattern()), (samples, index, [from, to]));
            match pairs.iter_mut().find(|pair| pair.patterns == patterns) {
                Some(pair) => {
                    (pair.samples, pair.hottest) = (pair.samples + samples, pair.hottest.max(hottest))
                }
                None => pairs.push(Pair { patterns, samples, hottest }),
            }
        }
    }
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.samples));
    pairs
}

pub fn render(forth: &System, record: &Record) -> String {
    let pieces = record.pieces.as_deref().unwrap_or_default();
    let tally = Tally::of(forth, pieces);
    let name = |identity: Identity| {
        record
            .names
            .get(&identity)
            .cloned()
            .unwrap_or_else(|| forth.dictionary[identity.0].display_name().into())
    };
    let cut = if tally.samples == sampler::MOST_SAMPLES { "; there was no room for later ones" } else { "" };
    let mut text = format!("Profile: {} samples, one every {:?}{cut}\n", tally.samples, sampler::INTERVAL);
    if tally.samples == 0 {
        return text;
    }
    let mut owners: Vec<_> = tally.owners.iter().collect();
    owners.sort_by_key(|(_, share)| std::cmp::Reverse((share.own, share.total)));
    text += "\n   self   total  word\n";
    for &(&owner, share) in owners.iter().take(SHOWN_WORDS) {
        let (name, place) = match owner {
            Owner::Word(word) => (
                name(word),
                forth.sources.locate(word.1).map_or("built in".into(), |place| place.to_string()),
            ),
            Owner::Other(what) => (format!("({what})"), String::new()),
        };
        let inlined = if 2 * share.inlined > share.own { ", inlined" } else { "" };
        let line = format!(
            "{} {}  {name:<24} {place}{inlined}",
            tally.percent(share.own),
            tally.percent(share.total)
        );
        let _ = writeln!(text, "{}", line.trim_end());
    }
    if let Some(rest) = owners.get(SHOWN_WORDS..).filter(|rest| !rest.is_empty()) {
        let own = rest.iter().map(|(_, share)| share.own).sum();
        let _ = writeln!(text, "{}          {} more", tally.percent(own), rest.len());
    }
    let pairs = pairs(&tally, pieces);
    if !pairs.is_empty() {
        text += "\nAdjacent variants that no superinstruction covers:\n";
    }
    for &Pair { samples, hottest: (_, index, steps), .. } in pairs.iter().take(SHOWN_PAIRS) {
        let piece = &pieces[index];
        let both = steps.map(|step| piece.describe(step, &forth.dictionary)).join("  |  ");
        let word = piece.words_of(steps[1]).next().map(name).unwrap_or_default();
        let _ = writeln!(text, "{}  {both:<44} in {word}", tally.percent(samples));
    }
    text
}
