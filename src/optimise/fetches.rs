//! Knows what some places in memory hold, from earlier fetches and stores.
//!
//! Only places in the dictionary are remembered into a loop, and a fetch by which the loop may be
//! waiting for another thread takes nothing from before it.

use super::flow::Flow;
use super::graph::{BlockId, Graph, Value};
use super::polling;
use crate::table::{Access, Prim};
use smallvec::SmallVec;
use std::ops::Range;

/// Remembering more would only make values outstay their registers.
const MOST_FACTS: usize = 24;

/// Some bytes at a constant offset from a value, or from zero.
#[derive(Clone, Copy, PartialEq)]
pub struct Span {
    base: Option<Value>,
    offset: i64,
    size: u8,
}

impl Span {
    pub fn of(graph: &Graph, node: Value) -> Option<Span> {
        let (Access::Reads(size) | Access::Writes(size) | Access::Updates(size)) = graph[node].access()
        else {
            return None;
        };
        let (base, offset) = graph.split_address(graph.resolve(graph[node].address()?));
        Some(Span { base, offset, size })
    }

    fn may_overlap(self, other: Span) -> bool {
        let distance = other.offset.wrapping_sub(self.offset);
        self.base != other.base || (-i64::from(other.size) < distance && distance < self.size.into())
    }

    pub fn is_within(self, range: &Range<i64>) -> bool {
        self.base.is_none() && range.contains(&self.offset)
    }
}

/// The primitive that would fetch what `node` has just fetched or stored, and that value.
fn content(graph: &Graph, node: Value) -> Option<(Prim, Value)> {
    match (graph[node].prim()?, &graph[node].operands[..]) {
        (Prim::STORE, &[value, _]) => Some((Prim::FETCH, value)),
        (Prim::FLOAT_STORE, &[_, value]) => Some((Prim::FLOAT_FETCH, value)),
        (prim, [_]) if graph[node].is_fetch() && graph[node].results == 1 => Some((prim, node)),
        _ => None,
    }
}

/// The stores of a loop; none if it may change anything.
pub struct Stores(Option<Vec<Span>>);

impl Stores {
    pub fn of_loop(graph: &Graph, flow: &Flow, index: usize) -> Stores {
        let nodes = flow.blocks_of(index).flat_map(|block| &graph[block].code);
        let changes = nodes.filter(|&&node| {
            graph[node].may_write_anywhere() || (graph[node].address().is_some() && !graph[node].is_fetch())
        });
        Stores(changes.map(|&node| Span::of(graph, node).filter(|span| span.base.is_none())).collect())
    }

    pub fn are_known(&self) -> bool {
        self.0.is_some()
    }

    pub fn spare(&self, span: Span) -> bool {
        self.0.as_ref().is_some_and(|stores| stores.iter().all(|store| !store.may_overlap(span)))
    }
}

/// Fetching from `span` with `fetch` gives `value`.
#[derive(Clone, Copy)]
struct Fact {
    span: Span,
    fetch: Prim,
    value: Value,
    /// Where that was learnt.
    block: BlockId,
}

impl Fact {
    fn says(&self, other: &Fact) -> bool {
        (self.span, self.fetch, self.value) == (other.span, other.fetch, other.value)
    }
}

type Facts = SmallVec<[Fact; 2]>;

pub struct Fetches {
    dictionary: Range<i64>,
    facts: Facts,
    at_ends: Vec<Facts>,
    /// For a node on which the end of a loop depends, the innermost such loop that facts have entered.
    polling: foldhash::HashMap<Value, usize>,
}

impl Fetches {
    pub fn new(graph: &Graph, dictionary: Range<i64>) -> Fetches {
        Fetches {
            dictionary,
            facts: Facts::new(),
            at_ends: vec![Facts::new(); graph.blocks.len()],
            polling: Default::default(),
        }
    }

    pub fn enter(&mut self, graph: &Graph, flow: &Flow, block: BlockId) {
        let predecessors = &flow[block].predecessors;
        let mut forward = predecessors
            .iter()
            .filter(|&&from| !flow.goes_back(from, block))
            .map(|from| &self.at_ends[from.index()]);
        self.facts = forward.next().cloned().unwrap_or_default();
        forward.for_each(|other| self.facts.retain(|fact| other.iter().any(|same| same.says(fact))));
        let mut backward = predecessors.iter().filter(|&&from| flow.goes_back(from, block)).peekable();
        if !self.facts.is_empty() && backward.peek().is_some() {
            let natural =
                flow.loop_headed_by(block).filter(|_| backward.all(|&from| flow.dominates(block, from)));
            let stores = natural.map_or(Stores(None), |index| Stores::of_loop(graph, flow, index));
            self.facts.retain(|fact| fact.span.is_within(&self.dictionary) && stores.spare(fact.span));
            if let Some(index) = natural.filter(|_| !self.facts.is_empty()) {
                self.polling
                    .extend(polling::deciders(graph, flow, index).into_iter().map(|node| (node, index)));
            }
        }
    }

    pub fn leave(&mut self, block: BlockId) {
        self.at_ends[block.index()] = std::mem::take(&mut self.facts);
    }

    /// Notes what a node does to memory. For a fetch, gives its value if that is known.
    pub fn visit(&mut self, graph: &Graph, flow: &Flow, node: Value) -> Option<Value> {
        if graph[node].may_write_anywhere() {
            self.facts.clear();
        }
        let span = Span::of(graph, node)?;
        if !graph[node].is_fetch() {
            self.facts.retain(|fact| !fact.span.may_overlap(span));
        }
        let (fetch, value) = content(graph, node)?;
        if let Some(&index) = self.polling.get(&node) {
            self.facts.retain(|fact| fact.span != span || flow.is_in(fact.block, index));
        }
        if let Some(known) = self.facts.iter().find(|fact| fact.span == span && fact.fetch == fetch) {
            return Some(known.value);
        }
        if self.facts.len() == MOST_FACTS {
            self.facts.remove(0);
        }
        self.facts.push(Fact { span, fetch, value, block: graph[node].block });
        None
    }
}
