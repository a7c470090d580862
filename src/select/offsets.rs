//! Batches stack-pointer updates.
//!
//! Variants do not move the stack pointers. Each pointer lags behind its stack by an offset that is
//! known at compile time, and catches up only where a call needs it, or where a label was already
//! reached with another offset. A balanced loop therefore never updates it.

use super::Step;
use crate::ir::Op;
use crate::table::{Boundary, Flow, Prim, Trie};

#[derive(Default)]
pub struct Settler {
    at_labels: Vec<Option<[i32; 2]>>,
    lag: [i32; 2],
    reachable: bool,
}

impl Settler {
    pub fn start(&mut self, ops: &[Op], labels: usize) {
        (self.lag, self.reachable) = ([0; 2], true);
        self.at_labels.clear();
        self.at_labels.resize(labels, None);
        // A jump table has no room for adjustments.
        for op in ops.iter().filter(|op| op.prim == Prim::CASE) {
            self.at_labels[op.argument as usize] = Some([0, 0]);
        }
    }

    /// Appends the next `chosen` steps, with their lags and the adjustments between them.
    pub fn settle(&mut self, ops: &[Op], chosen: &[Step], steps: &mut Vec<Step>) {
        let Settler { mut lag, mut reachable, .. } = *self;
        for &step in chosen {
            let row = *step.variant;
            let plus = |lag: [i32; 2], cells: [i8; 2]| {
                [lag[0] + 8 * i32::from(cells[0]), lag[1] + 8 * i32::from(cells[1])]
            };
            let last = ops[step.covers()].last();
            if let Some(last) = last {
                let at_exit = plus(lag, row.moved_at_exit);
                let agreed = (last.prim.traits.boundary != Boundary::Anywhere).then_some([0, 0]);
                let wanted = match last.label() {
                    Some(label) => *self.at_labels[label].get_or_insert(agreed.unwrap_or(at_exit)),
                    None => agreed.unwrap_or(at_exit),
                };
                for (bank, prim) in [Prim::ADJUST_DATA, Prim::ADJUST_FLOAT]
                    .into_iter()
                    .enumerate()
                    .filter(|_| wanted != at_exit)
                {
                    let adjustment = at_exit[bank] - wanted[bank];
                    if adjustment != 0 && reachable {
                        steps.push(adjust(prim, adjustment, step));
                    }
                    lag[bank] -= adjustment;
                }
                reachable = !matches!(last.prim.traits.flow, Flow::Jump | Flow::Leave);
            }
            steps.push(Step { lag, ..step });
            lag = plus(lag, row.moved);
        }
        (self.lag, self.reachable) = (lag, reachable);
    }
}

fn adjust(prim: Prim, adjustment: i32, next: Step) -> Step {
    let mut variants = Trie::starting_with(prim).patterns().flat_map(|pattern| pattern.variants());
    let (variant, _) =
        variants.find(|(_, row)| row.before == next.before.0 & 3).expect("it exists in every state");
    Step { variant, adjustment, after: next.before, ..next }
}
