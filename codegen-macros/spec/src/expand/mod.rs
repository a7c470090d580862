//! Makes one variant, by replaying one machine form on a symbolic stack.
//!
//! Take `-`, whose form is `(a: reg, b: reg | mem) -> (difference = a) { sub a, b }`, with one cell
//! cached before it and one after:
//!
//! ```text
//! 1. place the inputs    b is in the cache; a is in memory, but needs a register    mov scratch, [sp]
//! 2. write the form                                                                 sub scratch, top
//! 3. settle the stacks   the result belongs in the first cache register             mov top, scratch
//! ```
//!
//! Promises: the code leaves the stacks in the state asked for, and changes no other item or home. It
//! never moves a stack pointer, but says by how much that would have moved. Where there is no such
//! code, or none better than that of separate variants, the error says why.
//! Knows nothing of: costs, encodings, or any one processor.

mod claims;
mod operands;
mod request;
mod substitute;

pub use request::Request;

use crate::derive::Sink;
use crate::instruction::{Instruction, Operand};
use crate::model::Binding;
use crate::moves::{self, Change};
use crate::skipped::Skipped;
use crate::table::{BANKS, Bank, Boundary, OpFlow, Register};
use operands::Placer;

#[derive(Default)]
pub struct Expansion {
    pub code: Vec<Instruction>,
    /// As bits, the operations whose home must be the one that the result goes to, and must not be.
    pub same_home: u16,
    pub other_home: u16,
    /// Cells by which each stack pointer has moved in the end, and when control can leave.
    pub moved: [i8; 2],
    pub moved_at_exit: [i8; 2],
}

pub fn expand(request: Request) -> Result<Expansion, Skipped> {
    let mut placer = Placer::new(request);
    placer.place_inputs()?;
    placer.place_argument()?;
    if request.in_place && placer.overwritten_home.is_none() {
        return Err(Skipped::NotInPlace);
    }
    let mut expander = Expander { request, placer, moved: [0, 0], moved_at_exit: [0, 0] };
    if request.entry.traits.boundary == Boundary::Anywhere {
        expander.run_in_cache()?;
    } else {
        expander.run_at_boundary()?;
    }
    let other_home = expander.homes_read_too_late();
    let Expander { placer: Placer { code, overwritten_home, .. }, moved, moved_at_exit, .. } = expander;
    let same_home = overwritten_home.map_or(0, |index| 1 << index);
    Ok(Expansion { code, same_home, other_home, moved, moved_at_exit })
}

struct Expander<'a> {
    request: Request<'a>,
    placer: Placer<'a>,
    moved: [i8; 2],
    moved_at_exit: [i8; 2],
}

impl Expander<'_> {
    /// The form runs first. The stacks are settled after it, and before any branch.
    fn run_in_cache(&mut self) -> Result<(), Skipped> {
        let Request { entry, fusion, before, after, .. } = self.request;
        if entry.traits.flow == OpFlow::Jump && before != after {
            return Err(Skipped::MovesAfterJump);
        }
        self.placer.write_form()?;
        for bank in BANKS {
            let mut results = self.results(bank);
            let mut to_home = None;
            if let Sink::Home(home_bank, index) = fusion.sink
                && home_bank == bank
                && let Some(result) = results.pop()
                && self.placer.overwritten_home.is_none()
            {
                to_home = Some((Operand::whole(Register::Home(bank, index)), result));
            }
            let change = Change {
                bank,
                before: before[bank],
                taken: fusion.taken[bank],
                results: &results,
                after: after[bank],
            };
            self.settle(change, to_home)?;
        }
        self.moved_at_exit = self.moved;
        self.branch_on_condition();
        Ok(())
    }

    fn branch_on_condition(&mut self) {
        let Request { processor, form, fusion, .. } = self.request;
        let Some(condition) = form.condition() else { return };
        let (label, when_true) = match fusion.sink {
            Sink::Branch { label, when_true } => (label, when_true),
            _ => (fusion.argument.expect("the checker finds a label for every jump"), true),
        };
        let opposite =
            processor.syntax().opposite(&condition.text).expect("the checker knows every condition");
        let code = if when_true { &condition.text } else { opposite };
        self.placer.code.push(processor.jump_if(code, label, form.place));
    }

    /// The stacks are brought into the agreed state first, and the form sees them there.
    fn run_at_boundary(&mut self) -> Result<(), Skipped> {
        let Request { processor, entry, fusion, before, after, .. } = self.request;
        let in_cache = |register| processor.registers().is_cache(register);
        if self.placer.names.operands().flat_map(Operand::registers).any(in_cache) {
            return Err(Skipped::InputInCacheAtBoundary);
        }
        let agreed = if entry.traits.boundary == Boundary::Canonical { after } else { [0, 0] };
        for bank in BANKS {
            let change = Change {
                bank,
                before: before[bank],
                taken: fusion.taken[bank],
                results: &[],
                after: agreed[bank],
            };
            self.settle(change, None)?;
        }
        self.moved_at_exit = self.moved;
        if agreed == [0, 0] {
            self.placer.claims.release_cache();
        }
        self.placer.write_form()?;
        for bank in BANKS {
            self.push_results(bank)?;
        }
        Ok(())
    }

    /// Puts the results on a stack that is all in memory.
    fn push_results(&mut self, bank: Bank) -> Result<(), Skipped> {
        let (results, cached) = (self.results(bank), self.request.after[bank]);
        if results.is_empty() {
            return Ok(());
        }
        self.moved[bank] += cached as i8 - results.len() as i8;
        let registers = self.request.processor.registers();
        let mut copies = Vec::new();
        for (depth, &result) in results.iter().rev().enumerate() {
            copies.push((moves::item_after(registers, bank, cached, depth as u8, self.moved[bank]), result));
        }
        self.copy_all(bank, copies)
    }

    /// Where the form has left the items that go to one stack, the deepest first.
    fn results(&self, bank: Bank) -> Vec<Operand> {
        let Request { entry, form, fusion, .. } = self.request;
        if matches!(fusion.sink, Sink::Branch { .. }) {
            return Vec::new();
        }
        let mut results = Vec::new();
        for output in &entry.outputs[bank] {
            let holder = match form.binding(&output.text) {
                Some(Binding::In(input)) => input,
                _ => output,
            };
            results.push(self.placer.names.get(&holder.text));
        }
        results
    }

    /// Makes the moves that a change of one stack needs, and perhaps one more at the same time.
    fn settle(&mut self, change: Change, extra: Option<(Operand, Operand)>) -> Result<(), Skipped> {
        let mut copies = change.copies(self.request.processor.registers());
        copies.extend(extra);
        self.moved[change.bank] += change.moved();
        self.copy_all(change.bank, copies)
    }

    fn copy_all(&mut self, bank: Bank, copies: Vec<(Operand, Operand)>) -> Result<(), Skipped> {
        let Request { processor, form, .. } = self.request;
        self.placer.code.extend(moves::sequence(processor, bank, copies, form.place)?);
        Ok(())
    }

    /// As bits, the operations whose home is still read after the result's home was first touched.
    /// The variant is right only where those are other homes than the result's.
    fn homes_read_too_late(&self) -> u16 {
        let Sink::Home(bank, sink) = self.request.fusion.sink else { return 0 };
        let (written, code) = (self.placer.overwritten_home.unwrap_or(sink), &self.placer.code);
        let Some(first) = code.iter().position(|each| each.uses(Register::Home(bank, written))) else {
            return 0;
        };
        let mut operations = 0;
        for instruction in &code[first + 1..] {
            for index in 0..sink {
                if index != written && instruction.uses(Register::Home(bank, index)) {
                    operations |= 1 << index;
                }
            }
        }
        operations
    }
}
