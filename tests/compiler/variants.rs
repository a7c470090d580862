//! Runs every variant in the table against the meanings of the operations that it covers.
//!
//! The whole machine is compared, so a variant must also leave alone what is not its own.

use crate::isolate::isolated;
use crate::meanings::{edgy_cell, pick};
use crate::model::{Ending, FRAME_CELLS, MEMORY_BYTES, Model};
use crate::processor::TestBench;
use fastrand::Rng;
use pathforth::ir::Op;
use pathforth::select::Step;
use pathforth::table::{self, Argument, Boundary, Pattern, Prim, State, Variant};
use pathforth::target::{HOMES, disassemble};
use std::collections::BTreeMap;

/// A primitive's own variants get many inputs; the far more numerous fused ones use the same forms.
const TRIALS_ALONE: usize = 100;
const TRIALS_FUSED: usize = 4;
/// A run that ends in a division fault shows little, so it counts for less.
const FAULTS_PER_TRIAL: usize = 10;
const DEPTH: usize = 8;

fn edgy_float(rng: &mut Rng) -> i64 {
    let edges =
        [0.0, 0.5, 1.0, 1.5, 2.5, 9.223_372_036_854_776e18, 1e-310, f64::MAX, f64::INFINITY, f64::NAN];
    let float = if rng.bool() { *pick(rng, &edges) } else { edgy_cell(rng) as f64 / 8.0 };
    (if rng.bool() { float } else { -float }).to_bits() as i64
}

fn number_within(rng: &mut Rng, [least, greatest]: [i64; 2], cell: i64) -> i64 {
    match rng.u8(..3) {
        _ if (least..=greatest).contains(&cell) => cell,
        0 => least,
        1 => greatest,
        _ => rng.i64(least..=greatest),
    }
}

/// One run of a variant: its operations with their arguments, and the machine before it.
#[derive(Clone)]
struct Trial {
    ops: Vec<Op>,
    start: Model,
}

impl Trial {
    fn new(rng: &mut Rng, variant: Variant, background: &Model) -> Trial {
        // Drawing from a few values makes operands equal now and then.
        let floats =
            (0..variant.pattern().length()).any(|index| variant.pattern().token(index).0.uses_floats());
        let small = rng.u8(..4) == 0;
        let cells: [_; 5] = std::array::from_fn(|index| match index {
            0..3 if floats => edgy_float(rng),
            _ if small => rng.i64(-1..6),
            _ => edgy_cell(rng),
        });
        let first_home = rng.usize(..HOMES[1].len());
        let ops = (0..variant.pattern().length()).map(|index| {
            let ((prim, range), cell) = (variant.pattern().token(index), *pick(rng, &cells));
            let argument = match prim.traits.argument {
                Argument::Number if matches!(prim, Prim::LIT | Prim::FLOAT_LIT) => {
                    number_within(rng, range, cell)
                }
                Argument::Number => 8 * rng.i64(0..FRAME_CELLS as i64),
                Argument::Home => ((first_home + rng.usize(..3)) % HOMES[0].len()) as i64,
                Argument::FloatHome => ((first_home + rng.usize(..3)) % HOMES[1].len()) as i64,
                _ => 0,
            };
            Op::new(prim, argument)
        });
        let mut trial = Trial { ops: ops.collect(), start: background.clone() };
        trial.honour_home_guards(variant);
        for input in 0..trial.inputs() {
            if let Some((item, false)) = trial.input(input) {
                *item = *pick(rng, &cells);
            }
        }
        trial.start.stacks[1][DEPTH - 3..].fill_with(|| *pick(rng, &cells));
        bytemuck::cast_slice_mut::<_, [u8; 8]>(&mut trial.start.memory)
            .fill_with(|| pick(rng, &cells).to_le_bytes());
        trial
    }

    fn honour_home_guards(&mut self, variant: Variant) {
        let Some(&Op { argument: written, .. }) = self.ops.last() else { return };
        for (index, op) in self.ops.iter_mut().enumerate() {
            if variant.same_home >> index & 1 == 1 {
                op.argument = written;
            } else if variant.other_home >> index & 1 == 1 && op.argument == written {
                op.argument ^= 1;
            }
        }
    }

    fn inputs(&self) -> usize {
        self.ops.len() + 4
    }

    /// A cell that the operations may read, and whether it is a literal's argument.
    fn input(&mut self, index: usize) -> Option<(&mut i64, bool)> {
        let Model { stacks: [data, _, returns], homes, .. } = &mut self.start;
        let count = self.ops.len();
        let Some(op) = self.ops.get_mut(index) else {
            return Some((data.iter_mut().nth_back(index - count)?, false));
        };
        let place = op.argument as usize;
        let item = match op.prim {
            Prim::LIT => return Some((&mut op.argument, true)),
            Prim::HOME_FETCH => &mut homes[0][place],
            Prim::FLOAT_HOME_FETCH => &mut homes[1][place],
            Prim::SLOT_FETCH | Prim::FLOAT_SLOT_FETCH => returns.iter_mut().nth_back(place / 8)?,
            _ if op.prim.uses_return_stack() => returns.iter_mut().nth_back(index % 2)?,
            _ => return None,
        };
        Some((item, false))
    }

    /// Moves inputs until every address lies in the model's memory, and gives the meanings' result.
    fn aim(&mut self, rng: &mut Rng, pattern: Pattern) -> Option<(Ending, Model)> {
        let mut end = self.start.clone();
        let failed = match end.run(&self.ops) {
            Ok(ending) => return Some((ending, end)),
            Err(failed) => failed,
        };
        let target = end.origin + rng.i64(0..=MEMORY_BYTES as i64 / 8 - 1) * *pick(rng, &[8, 8, 3]);
        let (distance, first) = (target.wrapping_sub(end.missed?), rng.usize(..self.inputs()));
        (0..self.inputs()).find_map(|index| {
            let (index, mut moved) = ((first + index) % self.inputs(), self.clone());
            let (item, is_literal) = moved.input(index)?;
            *item = item.wrapping_add(distance);
            let allowed = |[least, greatest]: [i64; 2]| (least..=greatest).contains(item);
            if is_literal && !allowed(pattern.token(index).1) {
                return None;
            }
            moved.start.clone().run(&moved.ops[..=failed]).ok()?;
            moved.aim(rng, pattern).inspect(|_| *self = moved)
        })
    }
}

/// The step as the selector might place it: with any lag, and the other bank in any state.
fn any_step(rng: &mut Rng, variant: Variant, ops: &[Op]) -> Step {
    let passing = rng.u8(..16) & !variant.pattern().state_mask;
    let settled = ops.iter().any(|op| op.prim.traits.boundary != Boundary::Anywhere);
    let lag = variant
        .moved_at_exit
        .map(|moved| 8 * if settled { -i32::from(moved) } else { *pick(rng, &[0, 1, -2, 16, -40]) });
    Step {
        variant,
        before: State(variant.before | passing),
        after: State(variant.after | passing),
        lag,
        ..Step::default()
    }
}

fn check(
    rng: &mut Rng,
    processor: &mut TestBench,
    background: &Model,
    variant: Variant,
) -> Result<(), String> {
    let pattern = variant.pattern();
    let names =
        || format!("{:?}", (0..pattern.length()).map(|index| pattern.token(index).0).collect::<Vec<_>>());
    let mut wanted = FAULTS_PER_TRIAL * if pattern.length() == 1 { TRIALS_ALONE } else { TRIALS_FUSED };
    for _ in 0..wanted * 20 {
        let mut trial = Trial::new(rng, variant, background);
        let Some((ending, end)) = trial.aim(rng, pattern) else { continue };
        let step = any_step(rng, variant, &trial.ops);
        let code = processor.assemble(&step, &trial.ops);
        let (found, expected) = (processor.run(&step, &trial.start, rng.i64(..)), end.with_one_nan());
        let found = found.map(|(ending, model)| (ending, model.with_one_nan()));
        if !found
            .as_ref()
            .is_ok_and(|found| found.0 == ending && (ending == Ending::Threw || found.1 == expected))
        {
            let arguments: Vec<_> = trial.ops.iter().map(|op| op.argument).collect();
            let code: String =
                disassemble(&code, 0).into_iter().map(|(_, text)| format!("    {text}\n")).collect();
            let (states, start) = (format!("{}->{}", step.before, step.after), &trial.start.stacks[..2]);
            let fault = found.map_or_else(|fault| fault, |found| difference(&(ending, expected), &found));
            return Err(format!(
                "{} {states}, arguments {arguments:?}\n{code}  from {start:?}\n  {fault}",
                names()
            ));
        }
        wanted = wanted.saturating_sub(if ending == Ending::Threw { 1 } else { FAULTS_PER_TRIAL });
        if wanted == 0 {
            return Ok(());
        }
    }
    Err(format!("found too few inputs that {} can run on", names()))
}

fn difference(expected: &(Ending, Model), found: &(Ending, Model)) -> String {
    let parts =
        |(ending, Model { stacks: [data, floats, returns], homes, locals, memory, .. }): &(Ending, Model)| {
            [
                format!("ending {ending:?}"),
                format!("stack {data:?}"),
                format!("floats {floats:x?}"),
                format!("return stack {returns:?}"),
                format!("homes {homes:?}"),
                format!("locals {locals:?}"),
                format!("memory {memory:?}"),
            ]
        };
    let differing =
        parts(expected).into_iter().zip(parts(found)).filter(|(expected, found)| expected != found);
    differing.map(|(expected, found)| format!("expected {expected}\n     found {found}\n  ")).collect()
}

fn check_all(variants: &[Variant]) -> Result<(), String> {
    let (mut rng, mut processor) = (Rng::with_seed(1), TestBench::new());
    let mut cells = |count: usize| (0..count).map(|_| rng.i64(..) >> 1).collect::<Vec<_>>();
    let background = Model {
        stacks: [DEPTH, DEPTH, FRAME_CELLS].map(&mut cells),
        homes: HOMES.map(|homes| cells(homes.len())),
        locals: cells(FRAME_CELLS).try_into().unwrap(),
        origin: processor.origin(),
        ..Model::default()
    };
    variants.iter().try_for_each(|&variant| check(&mut rng, &mut processor, &background, variant))
}

#[test]
fn every_variant_does_what_its_operations_mean() {
    let (mut by_spec, mut left_to_programs) = (BTreeMap::<_, Vec<_>>::new(), 0);
    for pattern in Pattern::all() {
        if (0..pattern.length()).all(|index| Model::knows(pattern.token(index).0)) {
            let runnable = pattern.variants().filter(|(_, row)| row.features & !table::features() == 0);
            by_spec.entry(pattern.origin()).or_default().extend(runnable.map(|(variant, _)| variant));
        } else {
            left_to_programs += pattern.variants().len();
        }
    }
    let failures: Vec<_> = by_spec
        .iter()
        .filter_map(|(origin, variants)| {
            Some(format!("{origin}: {}", isolated(60, || check_all(variants)).err()?))
        })
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    let checked: usize = by_spec.values().map(Vec::len).sum();
    println!("{checked} variants checked, {left_to_programs} left to programs");
    assert!(checked > 10 * left_to_programs);
}
