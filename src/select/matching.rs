//! The edges of the search: which variants can start at each operation.

use super::{Limits, Step, Unsupported};
use crate::ir::Op;
use crate::table::{self, Argument, Bank, Pattern, Prim, State, Trie, Variant};

/// A variant that can start at some operation, or a transition.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub variant: Variant,
    pub cost: f32,
    /// The operations covered.
    pub length: u8,
    pub before: u8,
    pub after: u8,
    /// The bits of a state that `before` and `after` speak of; the others pass through.
    pub mask: u8,
}

impl Edge {
    /// The state that this edge leads to from `state`, if it starts there.
    pub fn follow(&self, state: State) -> Option<State> {
        (state.0 & self.mask == self.before).then_some(State(state.0 & !self.mask | self.after))
    }

    pub fn step(&self, at: usize, before: State) -> Step {
        let after = State(before.0 & !self.mask | self.after);
        Step { variant: self.variant, at: at as u32, before, after, ..Step::default() }
    }
}

#[derive(Default)]
pub struct Matches {
    edges: Vec<Edge>,
    starts: Vec<u32>,
    transitions: [Vec<Edge>; 2],
    limits: Limits,
    /// As bits, the states that the limits allow.
    allowed: u16,
    /// The same, less those that the current body has no use for.
    useful: u16,
}

impl Matches {
    pub fn at(&self, position: usize) -> &[Edge] {
        &self.edges[self.starts[position] as usize..self.starts[position + 1] as usize]
    }

    /// The spills and reloads of one bank, which can stand before any operation.
    pub fn transitions(&self, bank: Bank) -> &[Edge] {
        &self.transitions[bank as usize]
    }

    pub fn allows(&self, state: State) -> bool {
        self.useful >> state.0 & 1 == 1
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    pub fn find(&mut self, ops: &[Op], limits: Limits) -> Result<(), Unsupported> {
        self.edges.clear();
        self.starts.clear();
        let same_states = self.allowed != 0 && self.limits.max_cached == limits.max_cached;
        self.limits = limits;
        if !same_states {
            self.find_transitions();
        }
        self.useful = self.allowed & if ops.iter().any(|op| op.prim.uses_floats()) { 0xFFFF } else { 0x000F };
        for start in 0..ops.len() {
            let first = self.edges.len();
            self.starts.push(first as u32);
            let mut node = Trie::starting_with(ops[start].prim);
            self.add_patterns(node, &ops[start..=start]);
            if self.edges.len() == first {
                return Err(Unsupported(ops[start].prim));
            }
            for end in (start + 1..ops.len()).take_while(|_| limits.superinstructions) {
                let Some(next) = node.followed_by(ops[end].prim) else { break };
                node = next;
                self.add_patterns(node, &ops[start..=end]);
            }
        }
        self.starts.push(self.edges.len() as u32);
        Ok(())
    }

    fn find_transitions(&mut self) {
        let within = |state: &u8| {
            [Bank::Data, Bank::Float].iter().all(|&bank| State(*state).cached(bank) <= self.limits.max_cached)
        };
        self.allowed = (0..16).filter(within).map(|state| 1 << state).sum();
        self.useful = self.allowed;
        for bank in [Bank::Data, Bank::Float] {
            self.add_variants(Pattern::transitions(bank), 0);
            self.transitions[bank as usize] = self.edges.split_off(0);
        }
    }

    fn add_patterns(&mut self, node: Trie, ops: &[Op]) {
        for pattern in node.patterns() {
            if arguments_fit(pattern, ops) {
                self.add_variants(pattern, homes_shared_with_result(ops));
            }
        }
    }

    fn add_variants(&mut self, pattern: Pattern, shared_homes: u16) {
        let table::packed::Pattern { tokens: length, state_mask: mask, canonical, .. } = *pattern;
        let afters = if canonical == 0 { self.useful } else { 1 << self.limits.canonical().0 };
        for (variant, row) in pattern.variants() {
            let in_limits = self.useful >> row.before & afters >> row.after & 1 == 1;
            let homes_fit = shared_homes & (row.same_home | row.other_home) == row.same_home;
            if in_limits && homes_fit && (row.features == 0 || self.has_features(row.features)) {
                self.edges.push(Edge {
                    variant,
                    cost: row.cost.into(),
                    length,
                    before: row.before,
                    after: row.after,
                    mask,
                });
            }
        }
    }

    fn has_features(&self, needed: u8) -> bool {
        needed & table::features() & !self.limits.avoided_features == needed
    }
}

fn arguments_fit(pattern: Pattern, ops: &[Op]) -> bool {
    let mut guarded = pattern.guarded;
    while guarded != 0 {
        let index = guarded.trailing_zeros() as usize;
        let (_, [least, greatest]) = pattern.token(index);
        if !(least..=greatest).contains(&ops[index].argument) {
            return false;
        }
        guarded &= guarded - 1;
    }
    true
}

/// As bits, the operations that name the home which the last one writes.
fn homes_shared_with_result(ops: &[Op]) -> u16 {
    let Some((last, earlier)) = ops.split_last() else { return 0 };
    let kind = match last.prim {
        Prim::HOME_STORE => Argument::Home,
        Prim::FLOAT_HOME_STORE => Argument::FloatHome,
        _ => return 0,
    };
    let shared = earlier
        .iter()
        .enumerate()
        .filter(|(_, op)| op.argument == last.argument && op.prim.traits.argument == kind);
    shared.map(|(index, _)| 1 << index).sum()
}
