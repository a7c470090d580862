//! The edges of the search: which variants can start at each operation.
//!
//! A program uses few patterns many times, so what the limits leave of each is worked out once.

use super::costs::FAR;
use super::plan::{Limits, Step, Unsupported};
use crate::ir::Op;
use crate::table::{self, Argument, BANKS, Bank, Boundary, OpFlow, Pattern, Prim, State, Trie, Variant};
use foldhash::HashMap;
use std::ops::Range;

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
    needs_lag: bool,
}

impl Edge {
    /// The state that this edge leads to from `state`, if it starts there.
    pub fn follow(&self, state: State) -> Option<State> {
        (state.0 & self.mask == self.before).then_some(State(state.0 & !self.mask | self.after))
    }

    /// Each state that it starts from, with the one that it leads to.
    pub fn passages(&self) -> impl Iterator<Item = (State, State)> {
        let (untouched, count) = match only_bank(self.mask) {
            Some(Bank::Data) => (Bank::Float, 4),
            Some(Bank::Float) => (Bank::Data, 4),
            None => (Bank::Data, 1),
        };
        (0..count).map(move |cached| {
            let passing = State(0).with(untouched, cached).0;
            (State(self.before | passing), State(self.after | passing))
        })
    }

    #[inline(always)]
    pub fn step(&self, at: usize, before: State) -> Step {
        let after = State(before.0 & !self.mask | self.after);
        Step {
            variant: self.variant,
            needs_lag: self.needs_lag,
            at: at as u32,
            length: self.length,
            before,
            after,
            ..Step::default()
        }
    }
}

/// The bank whose bits a mask of states has; none if it has both.
fn only_bank(mask: u8) -> Option<Bank> {
    BANKS.into_iter().find(|&bank| State(mask).with(bank, 0) == State(0))
}

/// By the number of items of one bank that are cached before, then after.
pub type Square<T> = [[T; 4]; 4];

/// The usable variants of one pattern.
pub struct PatternChoice {
    /// The cheapest variant between two states of its bank, with the transition that it needs before
    /// it. Where it changes both banks, this is of the data bank with no float cached.
    pub costs: Square<f32>,
    /// Those variants, as indices among its edges.
    best: Square<u8>,
    edges: Range<u32>,
    pub length: usize,
    /// The bank whose state it changes; none if both.
    pub bank: Option<Bank>,
}

#[derive(Default)]
pub struct Matches {
    limits: Option<Limits>,
    /// As bits, the states that the limits allow.
    allowed: u16,
    edges: Vec<Edge>,
    transitions: [Range<u32>; 2],
    transition_costs: [Square<f32>; 2],
    choices: Vec<PatternChoice>,
    /// One more than the index of each pattern's choice; by shared homes too, where it has any.
    plain: Vec<u32>,
    sharing: HashMap<(u16, u16), u32>,

    /// The choices of the current body, and where those of each operation start.
    found: Vec<u32>,
    starts: Vec<u32>,
    uses_floats: bool,
    /// The operations that are labels, branch or leave.
    turns: usize,
}

impl Matches {
    /// The longest comes last.
    #[inline(always)]
    pub fn choices_at(&self, position: usize) -> impl DoubleEndedIterator<Item = &PatternChoice> + Clone {
        let found = &self.found[self.starts[position] as usize..self.starts[position + 1] as usize];
        found.iter().map(|&choice| &self.choices[choice as usize])
    }

    #[inline(always)]
    pub fn edges(&self, choice: &PatternChoice) -> &[Edge] {
        self.edges_in(&choice.edges)
    }

    fn edges_in(&self, range: &Range<u32>) -> &[Edge] {
        &self.edges[range.start as usize..range.end as usize]
    }

    /// The variant behind one of a choice's `costs`.
    #[inline(always)]
    pub fn best_edge(&self, choice: &PatternChoice, before: u8, after: u8) -> &Edge {
        &self.edges
            [choice.edges.start as usize + usize::from(choice.best[usize::from(before)][usize::from(after)])]
    }

    pub fn at(&self, position: usize) -> impl Iterator<Item = &Edge> + Clone {
        let edges = self.choices_at(position).flat_map(|choice| self.edges(choice));
        edges.filter(|edge| self.allows(State(edge.before)) && self.allows(State(edge.after)))
    }

    /// The spills and reloads of one bank, which can stand before any operation.
    pub fn transitions(&self, bank: Bank) -> &[Edge] {
        self.edges_in(&self.transitions[bank])
    }

    #[inline(always)]
    pub fn transition_costs(&self, bank: Bank) -> &Square<f32> {
        &self.transition_costs[bank]
    }

    /// The cost of the spills and reloads from one state to another.
    pub fn cost_between(&self, from: State, to: State) -> f32 {
        let within =
            |bank| self.transition_costs[bank][usize::from(from.cached(bank))][usize::from(to.cached(bank))];
        within(Bank::Data) + within(Bank::Float)
    }

    /// Those spills and reloads, standing before the operation `at`.
    pub fn steps_between(&self, at: usize, mut state: State, to: State) -> impl Iterator<Item = Step> {
        BANKS.into_iter().filter_map(move |bank| {
            let next = state.with(bank, to.cached(bank));
            if next == state {
                return None;
            }
            let step =
                self.transitions(bank).iter().find(|edge| edge.follow(state) == Some(next))?.step(at, state);
            state = next;
            Some(step)
        })
    }

    /// Whether the limits allow a state, and the current body has a use for it.
    pub fn allows(&self, state: State) -> bool {
        self.allowed >> state.0 & 1 == 1 && (self.uses_floats || state.cached(Bank::Float) == 0)
    }

    #[inline]
    pub fn uses_floats(&self) -> bool {
        self.uses_floats
    }

    /// The number of operations that are labels, branch or leave.
    pub fn turns(&self) -> usize {
        self.turns
    }

    pub fn limits(&self) -> Limits {
        self.limits.unwrap_or_default()
    }

    pub fn find(&mut self, ops: &[Op], limits: Limits) -> Result<(), Unsupported> {
        if self.limits != Some(limits) {
            self.set_limits(limits);
        }
        self.found.clear();
        self.found.reserve(2 * ops.len());
        self.starts.clear();
        self.starts.reserve(ops.len() + 1);
        (self.uses_floats, self.turns) = (false, 0);
        for (start, first) in ops.iter().enumerate() {
            let found_before = self.found.len();
            self.starts.push(found_before as u32);
            self.uses_floats |= first.prim.uses_floats();
            let traits = &first.prim.traits;
            self.turns += usize::from((traits.argument == Argument::Label) | (traits.flow != OpFlow::Next));
            let mut node = Trie::starting_with(first.prim);
            self.add_patterns(node, &ops[start..=start]);
            if self.found.len() == found_before {
                return Err(Unsupported(first.prim));
            }
            if !limits.superinstructions {
                continue;
            }
            for end in start + 1..ops.len() {
                let Some(next) = node.followed_by(ops[end].prim) else { break };
                node = next;
                self.add_patterns(node, &ops[start..=end]);
            }
        }
        self.starts.push(self.found.len() as u32);
        Ok(())
    }

    #[cold]
    fn set_limits(&mut self, limits: Limits) {
        *self = Matches { limits: Some(limits), plain: vec![0; Pattern::all().len()], ..Matches::default() };
        for state in (0..16).map(State) {
            if BANKS.iter().all(|&bank| state.cached(bank) <= limits.max_cached) {
                self.allowed |= 1 << state.0;
            }
        }
        for bank in BANKS {
            self.transitions[bank] = self.add_usable_edges(Pattern::transitions(bank), 0);
            let mut costs = [[FAR; 4]; 4];
            for (cached, row) in costs.iter_mut().enumerate() {
                row[cached] = 0.0;
            }
            for edge in self.transitions(bank) {
                let [before, after] = [edge.before, edge.after].map(|state| State(state).cached(bank));
                costs[usize::from(before)][usize::from(after)] = edge.cost;
            }
            self.transition_costs[bank] = costs;
        }
    }

    /// Notes the patterns of `node` that allow the arguments of `ops`.
    #[inline(always)]
    fn add_patterns(&mut self, node: Trie, ops: &[Op]) {
        for pattern in node.patterns() {
            if !arguments_fit(pattern, ops) {
                continue;
            }
            let shared = homes_shared_with_result(ops);
            let known = match shared {
                0 => self.plain[pattern.index()],
                _ => self.sharing.get(&(pattern.index() as u16, shared)).copied().unwrap_or(0),
            };
            let choice = if known == 0 { self.add_choice(pattern, shared) } else { known - 1 };
            if !self.choices[choice as usize].edges.is_empty() {
                self.found.push(choice);
            }
        }
    }

    #[cold]
    fn add_choice(&mut self, pattern: Pattern, shared_homes: u16) -> u32 {
        let mut choice = PatternChoice {
            costs: [[FAR; 4]; 4],
            best: [[0; 4]; 4],
            edges: self.add_usable_edges(pattern, shared_homes),
            length: pattern.length(),
            bank: only_bank(pattern.state_mask),
        };
        let bank = choice.bank.unwrap_or(Bank::Data);
        for (index, edge) in self.edges_in(&choice.edges).iter().enumerate() {
            if bank == Bank::Data && State(edge.before | edge.after).cached(Bank::Float) != 0 {
                continue;
            }
            let [before, after] =
                [edge.before, edge.after].map(|state| usize::from(State(state).cached(bank)));
            for from in 0..4 {
                let cost = self.transition_costs[bank][from][before] + edge.cost;
                let least = &mut choice.costs[from][after];
                // Of equal ways, the one without a transition wins.
                if cost < *least || (cost == *least && from == before) {
                    (*least, choice.best[from][after]) = (cost, index as u8);
                }
            }
        }
        self.choices.push(choice);
        let known = self.choices.len() as u32;
        match shared_homes {
            0 => self.plain[pattern.index()] = known,
            _ => drop(self.sharing.insert((pattern.index() as u16, shared_homes), known)),
        }
        known - 1
    }

    /// Adds the pattern's variants that the limits, the homes and this processor allow.
    fn add_usable_edges(&mut self, pattern: Pattern, shared_homes: u16) -> Range<u32> {
        let (limits, first) = (self.limits(), self.edges.len() as u32);
        let allowed_after = if pattern.canonical == 0 { self.allowed } else { 1 << limits.canonical().0 };
        let needs_lag = pattern.length().checked_sub(1).is_some_and(|last| {
            let traits = pattern.token(last).0.traits;
            traits.boundary != Boundary::Anywhere
                || traits.argument == Argument::Label
                || traits.flow != OpFlow::Next
        });
        for (variant, shape) in pattern.variants() {
            let in_limits = self.allowed >> shape.before & allowed_after >> shape.after & 1 == 1;
            let homes_fit = shared_homes & (shape.same_home | shape.other_home) == shape.same_home;
            // Asking the processor for its features takes time, so only code that could use one does.
            let runs_here = || {
                shape.features == 0 || shape.features & (!table::features() | limits.avoided_features) == 0
            };
            if in_limits && homes_fit && runs_here() {
                self.edges.push(Edge {
                    variant,
                    cost: shape.cost.into(),
                    length: pattern.tokens,
                    before: shape.before,
                    after: shape.after,
                    mask: pattern.state_mask,
                    needs_lag,
                });
            }
        }
        first..self.edges.len() as u32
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
    let mut shared = 0;
    for (index, op) in earlier.iter().enumerate() {
        if op.argument == last.argument && op.prim.traits.argument == kind {
            shared |= 1 << index;
        }
    }
    shared
}
