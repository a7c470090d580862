//! Turns a plan into machine code, by running the emitters of the chosen variants.
//!
//! Instructions without a target are encoded at once. Those with one wait as gaps, until `layout`
//! has chosen short jumps and aligned the loops.

mod layout;
mod recent;

use crate::ir::{Entry, Op};
use crate::select::{Plan, Step};
use crate::table::packed::{DATA_HOME, FLOAT_HOME, GLUE_TARGET, NONE, PackedRow};
use crate::table::{self, Argument, Operands, Prim};
use crate::target;
use layout::{Alignment, CodeLayout, Gap, GapKind};
use recent::RecentCode;

/// What an instruction jumps to or calls.
#[derive(Clone, Copy)]
pub enum Destination {
    Label(u32),
    Entry(Entry),
    /// An index into [`target::GLUE`].
    Glue(u8),
}

/// The code of one body. Offsets count from its start.
#[derive(Default)]
pub struct Code {
    pub bytes: Vec<u8>,
    /// Where each step's own instructions start and end; padding lies between steps.
    pub steps: Vec<std::ops::Range<u32>>,
    /// The end of each call or jump to a word.
    pub calls: Vec<(u32, Entry)>,
}

/// Keeps its buffers from one definition to the next.
#[derive(Default)]
pub struct Emitter {
    straight: Vec<u8>,
    recent: RecentCode,
    layout: CodeLayout,
    code: Code,
}

/// Where code will run, and how to find what lies outside it.
pub struct Placement<'a> {
    pub address: usize,
    pub align_loops: bool,
    pub resolve: &'a mut dyn FnMut(Destination) -> usize,
}

/// The operands of `row` within a step that covers `ops`.
#[inline(always)]
pub fn operands(row: &PackedRow, lag: [i32; 2], ops: &[Op]) -> Operands {
    // An operand without an argument names an operation beyond the step. Choosing between two addresses
    // takes no branch, which would be hard to predict.
    let argument = |index: u8| *ops.get(usize::from(index)).map_or(&0, |op| &op.argument);
    let register = |code: u8| match code {
        ..DATA_HOME => code,
        DATA_HOME..FLOAT_HOME => target::HOMES[0][argument(code - DATA_HOME) as usize],
        _ => target::HOMES[1][argument(code - FLOAT_HOME) as usize],
    };
    let [a, b, c, d] = row.registers;
    // Unoptimised code names no home, and most code is that.
    let registers = match row.names_homes() {
        false => [a, b, c, d, row.base, row.index],
        true => [register(a), register(b), register(c), register(d), register(row.base), register(row.index)],
    };
    let [registers @ .., base, index] = registers;
    Operands {
        registers,
        base,
        index,
        short: false,
        offset: table::number(row.offset) as i32
            + argument(row.offset_argument) as i32
            + lag.get(usize::from(row.stack)).unwrap_or(&0),
        immediate: table::number(row.immediate) + argument(row.immediate_argument),
    }
}

impl Emitter {
    pub fn emit(&mut self, ops: &[Op], plan: &Plan, placement: Placement) -> &Code {
        self.straight.clear();
        self.layout.start(plan.labels.len());
        self.code.steps.clear();
        self.code.steps.reserve(plan.steps.len());
        for step in &plan.steps {
            let start = self.straight.len() as u32;
            self.step(ops, plan, step, placement.align_loops);
            self.code.steps.push(start..self.straight.len() as u32);
        }
        self.layout.finish(&mut self.straight, placement, &mut self.code);
        &self.code
    }

    #[inline(always)]
    fn step(&mut self, ops: &[Op], plan: &Plan, step: &Step, align_loops: bool) {
        let number = self.code.steps.len() as u32;
        let adjustment = [Op::new(Prim::ADJUST_DATA, step.adjustment.into())];
        let own = if step.adjustment == 0 { &ops[step.covers()] } else { &adjustment };
        if let [Op { prim: Prim::LABEL, argument, .. }] = *own {
            let label = argument as usize;
            let is_loop = |op: &Op| {
                op.prim == Prim::LABEL && plan.labels[op.argument as usize].last_branch_back.is_some()
            };
            let alignment = match plan.labels[label].last_branch_back.filter(|_| align_loops) {
                None => Alignment::None,
                Some(end) if ops[step.at as usize + 1..end as usize].iter().any(is_loop) => {
                    Alignment::OuterLoop
                }
                Some(_) => Alignment::InnermostLoop,
            };
            let kind = GapKind::Label { label: label as u32, alignment };
            self.layout.push(Gap::new(self.straight.len(), 0, number, kind));
        }
        for row in step.variant.instructions() {
            let (start, lag) = (self.straight.len(), *step.lag.get(usize::from(row.stack)).unwrap_or(&0));
            if !self.recent.append(row, lag, &mut self.straight) {
                table::encode(row.encoding, &operands(row, step.lag, own), &mut self.straight);
                if !row.names_homes() && row.immediate_argument == NONE && row.offset_argument == NONE {
                    self.recent.remember(row, lag, &self.straight[start..]);
                }
            }
            let target = match row.target {
                NONE => continue,
                GLUE_TARGET.. => Destination::Glue(row.target - GLUE_TARGET),
                index if own[usize::from(index)].prim.traits.argument == Argument::Label => {
                    Destination::Label(own[usize::from(index)].argument as u32)
                }
                index => Destination::Entry(Entry::from_argument(own[usize::from(index)].argument)),
            };
            let operands =
                if table::is_jump(row.encoding) { Operands::default() } else { operands(row, step.lag, own) };
            let kind = GapKind::Jump { encoding: row.encoding, operands, target };
            self.layout.push(Gap::new(start, self.straight.len() - start, number, kind));
        }
    }
}
