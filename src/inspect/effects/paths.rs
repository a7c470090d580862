//! Follows every path through one word.
//!
//! Paths that meet with the same depths become one. Others stay apart, each with its own flags, so
//! that a result such as `x true | false` goes the right way at the IF that tests it.

use super::state::{ItemPlace, KnownValue, StackState};
use super::{CallEffect, Effects, WordOutcome};
use crate::ir::{Entry, Op, Position, WordId, loops};
use crate::table::{OpFlow, Prim};

/// A loop that has moved a stack by more than this will go on doing so.
const WIDEST_DRIFT: i32 = 12;
/// Steps for each operation of the word, after which it is given up.
const EFFORT: usize = 4000;
const DEEPEST_CALL: usize = 6;

/// What the paths through a word showed.
#[derive(Default)]
pub struct Paths {
    /// One for each depth at which it returns.
    pub outcomes: Vec<WordOutcome>,
    /// Some path came to a word whose effect is not known.
    pub incomplete: bool,
    /// It uses the return stack beyond its own part.
    pub irregular: bool,
    /// It looks at the depth of a stack, and may do anything about it.
    pub measures: bool,
    /// The end of a loop that grows a stack, and of one that shrinks it.
    pub drifts: [Option<Position>; 2],
    /// The place from which on paths of different depths run together.
    pub split: Option<Position>,
}

/// A state, with the depths at which it entered each loop that it has met.
type CheckedPath = (StackState, Vec<(usize, [i32; 2])>);

struct PathWalk<'a, 'b> {
    effects: &'a mut Effects<'b>,
    paths: Paths,
    effort: usize,
    tracks_locals: bool,
}

pub fn follow(effects: &mut Effects, ops: &[Op]) -> Paths {
    let tracks_locals = ops.iter().all(|op| !matches!(op.prim, Prim::LP_FETCH | Prim::LOCAL_ADDRESS));
    let effort = EFFORT * ops.len().min(500) + 16 * ops.len();
    let mut walk = PathWalk { effects, paths: Paths::default(), effort, tracks_locals };
    for (state, position) in walk.run(ops, StackState::default(), 0) {
        walk.paths.irregular |= !state.returns.is_empty();
        let outcome = WordOutcome {
            inputs: state.lowest.map(|lowest| -lowest),
            change: state.depth,
            top: state.top(),
            doubtful: state.untested > 0,
            position,
        };
        outcome.add_to(&mut walk.paths.outcomes);
    }
    walk.paths
}

impl PathWalk<'_, '_> {
    /// The states at the exits of `ops`, which are those of a callee if `level` is not zero.
    fn run(&mut self, stored: &[Op], entry: StackState, level: usize) -> Vec<(StackState, Position)> {
        let (mut ops, mut labels) = (Vec::new(), Vec::new());
        stored.iter().for_each(|&op| {
            if op.prim == Prim::PERFORM { ops.push(op) } else { op.spell_out(|op| ops.push(op)) }
        });
        loops::find(&ops, 0, &mut labels);
        let mut ways_in = vec![0; labels.len()];
        for (index, op) in ops.iter().enumerate() {
            let falls_in =
                index == 0 || !matches!(ops[index - 1].prim.traits.flow, OpFlow::Jump | OpFlow::Leave);
            op.label()
                .into_iter()
                .for_each(|label| ways_in[label] += usize::from(op.prim != Prim::LABEL || falls_in));
        }
        let mut seen: Vec<Vec<StackState>> = vec![Vec::new(); labels.len()];
        let (mut exits, mut pending): (_, Vec<(usize, CheckedPath)>) =
            (Vec::new(), vec![(0, (entry, Vec::new()))]);
        while let Some((index, (mut state, mut entered))) = pending.pop() {
            if self.effort == 0 {
                self.paths.incomplete = true;
                break;
            }
            self.effort -= 1;
            let op = ops[index];
            if let Some(label) = op.target() {
                let target = labels[label].at.unwrap_or_default() as usize;
                let flag =
                    if op.prim.traits.flow == OpFlow::Jump { KnownValue::NonZero } else { state.pop() };
                if op.prim.traits.flow != OpFlow::Jump && flag.is_true().is_some() {
                    state.untested = state.untested.saturating_sub(1);
                }
                let jumps_if = op.prim.traits.flow != OpFlow::JumpIfZero;
                let onward =
                    state.assuming(flag, !jumps_if).map(|state| (index + 1, (state, entered.clone())));
                if let Some(mut state) = state.assuming(flag, jumps_if) {
                    let first = entered.iter().find(|(head, _)| *head == label && target < index);
                    first
                        .into_iter()
                        .for_each(|&(_, depth)| self.limit_drift(&mut state, depth, op.position));
                    pending.push((target, (state, entered)));
                }
                pending.extend(onward);
                continue;
            }
            match op.prim {
                Prim::EXIT => exits.push((state, op.position)),
                // Each value that a small mask leaves is tried, since a CASE may cover them all.
                Prim::LABEL if ways_in[op.argument as usize] == 1 => match ops[..index] {
                    [.., Op { prim: Prim::LIT, argument: mask @ 1..16, .. }, last]
                        if last.prim.name == "and" =>
                    {
                        for value in (0..=mask).filter(|value| value & !mask == 0) {
                            let mut state = state.clone();
                            state.replace(1, 1, KnownValue::Number(value));
                            pending.push((index + 1, (state, entered.clone())));
                        }
                    }
                    _ => pending.push((index + 1, (state, entered))),
                },
                Prim::LABEL => {
                    let label = op.argument as usize;
                    if labels[label].last_branch_back.is_some()
                        && entered.iter().all(|(head, _)| *head != label)
                    {
                        entered.push((label, state.depth));
                    }
                    pending.extend(meet(&mut seen[label], &state).map(|state| (index + 1, (state, entered))));
                }
                _ => pending.extend(
                    self.step(op, state, level)
                        .into_iter()
                        .map(|state| (index + 1, (state, entered.clone()))),
                ),
            }
        }
        if level == 0 {
            let reached = ops
                .iter()
                .rev()
                .filter(|op| op.prim == Prim::LABEL)
                .map(|op| (op, seen[op.argument as usize].len()));
            let apart = reached.filter(|&(_, depths)| depths > 0).take_while(|&(_, depths)| depths > 1);
            self.paths.split = apart.last().map(|(op, _)| op.position);
        }
        exits
    }

    fn limit_drift(&mut self, state: &mut StackState, first: [i32; 2], position: Position) {
        let drifts = [0, 1].map(|stack| state.depth[stack] - first[stack]);
        if let Some(drift) = drifts.into_iter().find(|drift| drift.abs() > WIDEST_DRIFT) {
            self.paths.drifts[usize::from(drift < 0)].get_or_insert(position);
            state.depth = first;
            state.forget_values();
        }
    }

    fn step(&mut self, op: Op, mut state: StackState, level: usize) -> Vec<StackState> {
        self.paths.measures |= matches!(op.prim.name, "sp@" | "fp@");
        match op.prim {
            Prim::LIT => state.push(KnownValue::Number(op.argument)),
            Prim::LOCAL_FETCH if self.tracks_locals => {
                let value = state.fetch(ItemPlace::Local(op.argument));
                state.push(value);
            }
            Prim::LOCAL_STORE => {
                let value = state.pop();
                state.store(ItemPlace::Local(op.argument), Some(value));
            }
            Prim::THROW => {
                state.pop();
                return Vec::new();
            }
            Prim::CALL => return self.call(Entry::from_argument(op.argument).word, state, level),
            Prim::HOST => return self.call(WordId(op.argument as u32), state, level),
            Prim::EXECUTE => return self.execute(state, level),
            Prim::PERFORM => {
                let callee = self.effects.deferred(state.pop());
                return self.enter(callee, state, level);
            }
            Prim::RP_STORE => return self.enter(CallEffect::Irregular, state, level),
            prim if matches!(prim.name, "sp!" | "fp!") => {
                return self.enter(CallEffect::Unknown, state, level);
            }
            prim if state.apply(prim).is_none() => return self.enter(CallEffect::Irregular, state, level),
            _ => {}
        }
        vec![state]
    }

    fn execute(&mut self, mut state: StackState, level: usize) -> Vec<StackState> {
        match self.effects.word_of(state.pop()).filter(|_| level < DEEPEST_CALL) {
            Some(word) => self.call(word, state, level + 1),
            None => self.enter(CallEffect::Unknown, state, level),
        }
    }

    fn call(&mut self, word: WordId, state: StackState, level: usize) -> Vec<StackState> {
        self.paths.measures |= matches!(self.effects.built_in_name(word), b"depth" | b"fdepth");
        let callee = self.effects.callee(word, state.top(), level < DEEPEST_CALL);
        let mut states = self.enter(callee, state, level);
        if states.iter().any(|state| state.depth != states[0].depth) {
            states.iter_mut().for_each(|state| state.untested += 1);
        }
        states
    }

    fn enter(&mut self, callee: CallEffect, state: StackState, level: usize) -> Vec<StackState> {
        match callee {
            CallEffect::Unknown => self.paths.incomplete = true,
            CallEffect::Irregular => self.paths.irregular = true,
            CallEffect::Code(ops) => {
                return self.run(&ops, state, level + 1).into_iter().map(|(state, _)| state).collect();
            }
            // After a THROW the items are undefined, and programs differ in what they do about them.
            CallEffect::Catch => {
                let mut states = self.execute(state, level);
                self.paths.incomplete |= states.is_empty();
                states.iter_mut().for_each(|state| state.push(KnownValue::Number(0)));
                return states;
            }
            CallEffect::Known(outcomes) => {
                let after = |&WordOutcome { inputs, change, top, .. }: &WordOutcome| {
                    let mut state = state.clone();
                    state.replace(inputs[0], inputs[0] + change[0], top);
                    state.shift(1, inputs[1], inputs[1] + change[1]);
                    state
                };
                return outcomes.iter().map(after).collect();
            }
        }
        Vec::new()
    }
}

/// Notes a state at a label. Gives the one to go on with, unless it adds nothing.
fn meet(seen: &mut Vec<StackState>, state: &StackState) -> Option<StackState> {
    match seen.iter_mut().find(|old| old.depth == state.depth && old.returns.len() == state.returns.len()) {
        Some(old) => {
            let joined = old.join(state);
            (std::mem::replace(old, joined.clone()) != joined).then_some(joined)
        }
        None => {
            seen.push(state.join(state));
            seen.last().cloned()
        }
    }
}
