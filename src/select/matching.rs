//! The edges of the search: which variants can start at each operation.
//!
//! A program uses few patterns many times, so what the limits leave of each is worked out once.

use super::{Limits, Step, Unsupported};
use crate::ir::Op;
use crate::table::{self, Argument, Bank, Pattern, Prim, State, Trie, Variant};
use foldhash::HashMap;

pub const FAR: f32 = f32::INFINITY;
const FOLLOWED_BITS: u32 = 11;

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

/// By the number of items of one bank that are cached before, then after.
pub type Square<T> = [[T; 4]; 4];

/// The usable variants of one pattern.
pub struct Choice {
    pub edges: Box<[Edge]>,
    pub length: usize,
    /// The bank whose state it changes; none if both.
    pub bank: Option<Bank>,
    /// The cheapest variant between two states of that bank, with the transition that it needs
    /// before it. For both banks, this is of the data bank with no float cached.
    pub costs: Square<f32>,
    pub best: Square<u8>,
}

#[derive(Default)]
pub struct Matches {
    limits: Option<Limits>,
    /// As bits, the states that the limits allow.
    allowed: u16,
    transitions: [Vec<Edge>; 2],
    transition_costs: [Square<f32>; 2],
    choices: Vec<Choice>,
    /// One more than the index of each pattern's choice; by shared homes too, where it has any.
    plain: Vec<u32>,
    sharing: HashMap<(u16, u16), u32>,

    /// Recent steps through the trie, whose search would otherwise take a third of the time.
    followed: Vec<(u32, Option<Trie>)>,

    found: Vec<u32>,
    starts: Vec<u32>,
    uses_floats: bool,
}

impl Matches {
    /// The longest comes last.
    #[inline(always)]
    pub fn choices_at(&self, position: usize) -> impl DoubleEndedIterator<Item = &Choice> + Clone {
        let found = &self.found[self.starts[position] as usize..self.starts[position + 1] as usize];
        found.iter().map(|&choice| &self.choices[choice as usize])
    }

    pub fn at(&self, position: usize) -> impl Iterator<Item = &Edge> + Clone {
        let edges = self.choices_at(position).flat_map(|choice| &choice.edges);
        edges.filter(|edge| self.allows(State(edge.before)) && self.allows(State(edge.after)))
    }

    /// The spills and reloads of one bank, which can stand before any operation.
    pub fn transitions(&self, bank: Bank) -> &[Edge] {
        &self.transitions[bank as usize]
    }

    pub fn transition_costs(&self, bank: Bank) -> &Square<f32> {
        &self.transition_costs[bank as usize]
    }

    /// The step that takes one bank of `state` to `cached` items, unless it is there.
    #[inline(always)]
    pub fn transition(&self, bank: Bank, at: usize, state: State, cached: u8) -> Option<Step> {
        let leads_there =
            |edge: &&Edge| edge.follow(state).is_some() && State(edge.after).cached(bank) == cached;
        (state.cached(bank) != cached)
            .then(|| Some(self.transitions(bank).iter().find(leads_there)?.step(at, state)))?
    }

    /// Whether the limits allow a state, and the current body has a use for it.
    pub fn allows(&self, state: State) -> bool {
        self.allowed >> state.0 & 1 == 1 && (self.uses_floats || state.cached(Bank::Float) == 0)
    }

    pub fn uses_floats(&self) -> bool {
        self.uses_floats
    }

    pub fn limits(&self) -> Limits {
        self.limits.unwrap_or_default()
    }

    pub fn find(&mut self, ops: &[Op], limits: Limits) -> Result<(), Unsupported> {
        if self.limits != Some(limits) {
            self.set_limits(limits);
        }
        self.found.clear();
        self.starts.clear();
        self.uses_floats = false;
        for (start, first) in ops.iter().enumerate() {
            self.starts.push(self.found.len() as u32);
            self.uses_floats |= first.prim.uses_floats();
            let mut node = Trie::starting_with(first.prim);
            if !self.add_patterns(node, &ops[start..=start]) {
                return Err(Unsupported(first.prim));
            }
            for end in start + 1..if limits.superinstructions { ops.len() } else { 0 } {
                let Some(next) = self.follow(node, ops[end].prim) else { break };
                node = next;
                self.add_patterns(node, &ops[start..=end]);
            }
        }
        self.starts.push(self.found.len() as u32);
        Ok(())
    }

    #[inline(always)]
    fn follow(&mut self, node: Trie, prim: Prim) -> Option<Trie> {
        let key = u32::from(node.number()) << 16 | u32::from(prim.number());
        let recent = &mut self.followed[(key.wrapping_mul(0x9E37_79B1) >> (32 - FOLLOWED_BITS)) as usize];
        if recent.0 != key {
            *recent = (key, node.followed_by(prim));
        }
        recent.1
    }

    fn set_limits(&mut self, limits: Limits) {
        let within = |state: &u8| {
            [Bank::Data, Bank::Float].iter().all(|&bank| State(*state).cached(bank) <= limits.max_cached)
        };
        let allowed = (0..16).filter(within).map(|state| 1 << state).sum();
        *self = Matches {
            limits: Some(limits),
            allowed,
            plain: vec![0; Pattern::all().len()],
            followed: vec![(u32::MAX, None); 1 << FOLLOWED_BITS],
            ..Matches::default()
        };
        for bank in [Bank::Data, Bank::Float] {
            let edges = self.usable_edges(Pattern::transitions(bank), 0);
            let mut costs: Square<f32> =
                std::array::from_fn(|from| std::array::from_fn(|to| if from == to { 0.0 } else { FAR }));
            edges.iter().for_each(|edge| {
                costs[usize::from(State(edge.before).cached(bank))]
                    [usize::from(State(edge.after).cached(bank))] = edge.cost
            });
            (self.transitions[bank as usize], self.transition_costs[bank as usize]) = (edges.into(), costs);
        }
    }

    #[inline(always)]
    fn add_patterns(&mut self, node: Trie, ops: &[Op]) -> bool {
        let before = self.found.len();
        for pattern in node.patterns() {
            if !arguments_fit(pattern, ops) {
                continue;
            }
            let shared = homes_shared_with_result(ops);
            let known = if shared == 0 {
                self.plain[pattern.index()]
            } else {
                self.sharing.get(&(pattern.index() as u16, shared)).map_or(0, |&known| known)
            };
            let choice = known.checked_sub(1).unwrap_or_else(|| self.add_choice(pattern, shared));
            if !self.choices[choice as usize].edges.is_empty() {
                self.found.push(choice);
            }
        }
        self.found.len() > before
    }

    #[cold]
    fn add_choice(&mut self, pattern: Pattern, shared_homes: u16) -> u32 {
        let bank = [(0b0011, Bank::Data), (0b1100, Bank::Float)]
            .iter()
            .find(|each| each.0 == pattern.state_mask)
            .map(|each| each.1);
        let edges = self.usable_edges(pattern, shared_homes);
        let mut choice =
            Choice { edges, length: pattern.length(), bank, costs: [[FAR; 4]; 4], best: [[0; 4]; 4] };
        let bank = bank.unwrap_or(Bank::Data);
        for (index, edge) in
            (0..).zip(&choice.edges).filter(|(_, edge)| bank == Bank::Float || edge.before | edge.after < 4)
        {
            let [before, after] =
                [edge.before, edge.after].map(|state| usize::from(State(state).cached(bank)));
            for from in 0..4 {
                let (cost, least) =
                    (self.transition_costs(bank)[from][before] + edge.cost, &mut choice.costs[from][after]);
                if cost < *least || (cost == *least && from == before) {
                    (*least, choice.best[from][after]) = (cost, index);
                }
            }
        }
        self.choices.push(choice);
        let known = if shared_homes == 0 {
            &mut self.plain[pattern.index()]
        } else {
            self.sharing.entry((pattern.index() as u16, shared_homes)).or_default()
        };
        *known = self.choices.len() as u32;
        *known - 1
    }

    fn usable_edges(&self, pattern: Pattern, shared_homes: u16) -> Box<[Edge]> {
        let (limits, table::packed::PackedPattern { tokens: length, state_mask: mask, canonical, .. }) =
            (self.limits(), *pattern);
        let afters = if canonical == 0 { self.allowed } else { 1 << limits.canonical().0 };
        let usable = pattern.variants().filter(|(_, row)| {
            let in_limits = self.allowed >> row.before & afters >> row.after & 1 == 1;
            let homes_fit = shared_homes & (row.same_home | row.other_home) == row.same_home;
            in_limits
                && homes_fit
                && (row.features == 0
                    || row.features & table::features() & !limits.avoided_features == row.features)
        });
        usable
            .map(|(variant, row)| Edge {
                variant,
                cost: row.cost.into(),
                length,
                before: row.before,
                after: row.after,
                mask,
            })
            .collect()
    }
}

#[inline(always)]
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
#[inline(always)]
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
