//! Gives several locations their new values as if at once.

use super::registers::HomeContents;
use super::write::{ValueLocation, Writer};
use crate::ir::Op;
use crate::optimise::graph::{Origin, Value};
use smallvec::SmallVec;

pub type Moves = SmallVec<[(ValueLocation, Value); 8]>;

impl Writer<'_> {
    /// A value waits on the stack while others still read its destination, which breaks any cycle.
    pub fn move_all(
        &mut self,
        out: &mut Vec<Op>,
        registers: &HomeContents,
        mut moves: Moves,
        origin: Origin,
    ) {
        let (graph, trees) = (self.graph, self.trees);
        let is_held = |value: Value| !trees.is_inner(value) && graph.as_constant(value).is_none();
        moves.retain(|&mut (to, value)| !is_held(value) || ValueLocation::of(graph, registers, value) != to);
        let mut reads = SmallVec::<[(ValueLocation, ValueLocation); 12]>::new();
        for &(to, value) in &moves {
            trees.leaves(graph, value, &mut |leaf| {
                reads.push((ValueLocation::of(graph, registers, leaf), to))
            });
        }
        let mut waiting = SmallVec::<[ValueLocation; 4]>::new();
        while !moves.is_empty() {
            let ready = moves
                .iter()
                .position(|&(to, _)| reads.iter().all(|&(read, reader)| read != to || reader == to));
            let (to, value) = moves.remove(ready.unwrap_or(0));
            reads.retain(|&mut (_, reader)| reader != to);
            self.value(out, registers, value, origin);
            match ready {
                Some(_) => out.push(to.store(origin)),
                None => waiting.push(to),
            }
        }
        out.extend(waiting.into_iter().rev().map(|to| to.store(origin)));
    }
}
