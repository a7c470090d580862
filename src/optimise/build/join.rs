//! Where paths part and meet.

use super::Builder;
use super::path::Path;
use crate::optimise::graph::{Value, Values};
use crate::table::Prim;

/// A side of a branch that has not been counted is taken to keep this much of a path's share.
const UNCOUNTED_SHARE: f32 = 0.9;

/// What is known of the way a branch goes.
#[derive(Clone, Copy)]
pub struct Odds {
    /// How likely it is that the flag is not zero.
    pub nonzero: Option<f32>,
    /// The source goes straight on if it is zero.
    pub falls_to_zero: bool,
}

impl Builder<'_, '_> {
    /// The paths on which `flag` is not zero, and is; none for what cannot happen.
    pub(super) fn branch(&mut self, path: Path, flag: Value, odds: Odds) -> [Option<Path>; 2] {
        let (tested, inverted) = self.folder(&path).condition(flag);
        let mut sides = match self.known_truth(&path, tested) {
            Some(true) => [Some(path), None],
            Some(false) => [None, Some(path)],
            None => {
                let rare = self.graph[path.block].rare;
                let blocks = [self.graph.add_block(rare), self.graph.add_block(rare)];
                self.graph.close(self.at(&path), (Prim::BRANCH_IF_NONZERO, 0), [tested][..].into(), &blocks);
                let chance = odds.nonzero.map(|chance| if inverted { 1.0 - chance } else { chance });
                let chances = [chance, chance.map(|chance| 1.0 - chance)];
                self.graph[path.block].falls_to_zero =
                    chance.map_or(odds.falls_to_zero != inverted, |chance| chance < 0.5);
                let mut sides = [path.clone(), path];
                for (index, side) in sides.iter_mut().enumerate() {
                    (side.block, side.tested) = (blocks[index], Some((tested, index == 0)));
                    side.share *= chances[index].unwrap_or(UNCOUNTED_SHARE);
                    self.graph[side.block].chance = chances[index];
                }
                sides.map(Some)
            }
        };
        if inverted {
            sides.reverse();
        }
        sides
    }

    /// Makes one path of all. Those that hold fewer items than the others pop the difference.
    pub(super) fn join(&mut self) {
        if self.paths.len() < 2 {
            return;
        }
        let mut paths = std::mem::take(&mut self.paths);
        let rare = paths.iter().all(|path| self.graph[path.block].rare);
        let usual = paths.iter().filter(|path| self.graph[path.block].rare == rare);
        let counts = usual.fold([0, 0], |most, path| [0, 1].map(|bank| most[bank].max(path.counts()[bank])));
        let mut borrowed = [0, 0];
        for path in &mut paths {
            let lacking = [0, 1].map(|bank| counts[bank].saturating_sub(path.counts()[bank]));
            self.hold_exactly(path, counts);
            if self.graph[path.block].rare == rare {
                borrowed = [0, 1].map(|bank| borrowed[bank].max(path.borrowed[bank] + lacking[bank]));
            }
        }

        let mut joined =
            Path { block: self.graph.add_block(rare), tested: None, borrowed, ..paths[0].clone() };
        joined.share = paths.iter().map(|path| path.share).sum::<f32>().min(1.0);
        let mut differs = smallvec::SmallVec::<[bool; 32]>::from_iter(joined.slots().map(|_| false));
        for path in &paths[1..] {
            differs
                .iter_mut()
                .zip(joined.slots().zip(path.slots()))
                .for_each(|(differs, (a, b))| *differs |= a != b);
        }
        let block = joined.block;
        for (slot, _) in joined.slots_mut().zip(&differs).filter(|(_, differs)| **differs) {
            *slot = self.graph.add_parameter(block, self.graph[*slot].bank);
            self.graph[*slot].is_flag = true;
        }
        for path in &paths {
            let arguments: Values =
                path.slots().zip(&differs).filter(|(_, differs)| **differs).map(|(value, _)| value).collect();
            for (index, &argument) in arguments.iter().enumerate() {
                let parameter = self.graph[block].parameters[index];
                self.graph[parameter].is_flag &= self.graph[argument].is_flag;
            }
            self.graph.jump(self.at(path), block, arguments);
        }
        paths.clear();
        paths.push(joined);
        self.paths = paths;
    }
}
