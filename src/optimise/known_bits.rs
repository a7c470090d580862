//! Which bits of a value may be set, by the bounds that the specs give for primitives.
//!
//! Needs: a finished graph, since a parameter can hold whatever any jump passes to it.
//! Promises: a bit that is clear in the answer is clear in every run. Where a value depends on itself,
//! or lies too deep, the answer is that any bit may be set.

use super::flow::Flow;
use super::graph::{Graph, Kind, Value};
use crate::table::{Prim, Rule, Term};
use foldhash::HashMap;
use smallvec::SmallVec;

const ANY_BITS: i64 = -1;
const DEEPEST: u32 = 12;
/// The most parameters through which one value is followed.
const MOST_PARAMETERS: usize = 24;

pub struct KnownBits<'a> {
    flow: &'a Flow,
    /// Each block's exit, since the block that is being rewritten has none for a while.
    exits: Vec<Option<Value>>,
    answers: HashMap<Value, i64>,
}

impl<'a> KnownBits<'a> {
    pub fn new(graph: &Graph, flow: &'a Flow) -> KnownBits<'a> {
        let exits = graph.blocks.iter().map(|block| block.code.last().copied()).collect();
        KnownBits { flow, exits, answers: HashMap::default() }
    }

    pub fn of(&mut self, graph: &Graph, value: Value) -> i64 {
        self.at_depth(graph, value, 0)
    }

    fn at_depth(&mut self, graph: &Graph, value: Value, depth: u32) -> i64 {
        let value = graph.resolve(value);
        let prim = match graph[value].kind {
            Kind::Constant(number) => return number,
            Kind::Op(prim, _) if !prim.bounds().is_empty() => Some(prim),
            Kind::Parameter => None,
            _ => return ANY_BITS,
        };
        if let Some(&answer) = self.answers.get(&value) {
            return answer;
        }
        if depth == DEEPEST {
            return ANY_BITS;
        }
        self.answers.insert(value, ANY_BITS);
        let answer = match prim {
            Some(prim) => self.of_result(graph, prim, &graph[value].operands, depth + 1),
            None => self.of_parameter(graph, value, depth + 1).unwrap_or(ANY_BITS),
        };
        self.answers.insert(value, answer);
        answer
    }

    /// Copying adds no bits, so a parameter has those of the other values that reach it through parameters.
    fn of_parameter(&mut self, graph: &Graph, parameter: Value, depth: u32) -> Option<i64> {
        let mut parameters = SmallVec::<[Value; MOST_PARAMETERS]>::from_slice(&[parameter]);
        let (mut bits, mut followed) = (0, 0);
        while let Some(&parameter) = parameters.get(followed) {
            followed += 1;
            let (block, flow) = (graph[parameter].block, self.flow);
            let index = graph[block].parameters.iter().position(|&each| each == parameter)?;
            // The parameters of the entry come from the caller.
            if flow[block].rank == 0 || parameters.len() > MOST_PARAMETERS {
                return None;
            }
            for &from in &flow[block].predecessors {
                let jump = self.exits[from.index()].filter(|&exit| graph[exit].is(Prim::BRANCH))?;
                let argument = graph.resolve(graph[jump].operands[index]);
                if graph[argument].kind != Kind::Parameter {
                    bits |= self.at_depth(graph, argument, depth);
                } else if !parameters.contains(&argument) {
                    parameters.push(argument);
                }
                if bits == ANY_BITS {
                    return None;
                }
            }
        }
        Some(bits)
    }

    fn of_result(&mut self, graph: &Graph, prim: Prim, operands: &[Value], depth: u32) -> i64 {
        // A bound's variables are numbered as the operands are.
        let fits = |bound: &&Rule| {
            let is_constant = |operand: Value| graph.as_constant(graph.resolve(operand)).is_some();
            let mut pairs = bound.from.iter().zip(operands);
            pairs.all(|(term, &operand)| !matches!(term, Term::Constant(_)) || is_constant(operand))
        };
        let Some(bound) = prim.bounds().iter().find(fits) else { return ANY_BITS };
        let mut stack = SmallVec::<[i64; 8]>::new();
        for &term in bound.to {
            match term {
                Term::Literal(number) => stack.push(number),
                Term::Bits(index) | Term::Constant(index) => {
                    stack.push(self.at_depth(graph, operands[usize::from(index)], depth));
                }
                Term::Primitive(number) => {
                    if !compute(Prim::from_number(number), &mut stack) {
                        return ANY_BITS;
                    }
                }
                Term::Value(_) | Term::Flag(_) => unreachable!("a bound speaks only of its operands' bits"),
            }
        }
        stack[0]
    }
}

/// Runs a primitive on a stack of numbers. False if it gives no result.
fn compute(prim: Prim, stack: &mut SmallVec<[i64; 8]>) -> bool {
    let first = stack.len() - usize::from(prim.inputs[0]);
    let inputs: SmallVec<[i64; 8]> = stack.drain(first..).collect();
    if let Some(sources) = prim.shuffle {
        stack.extend(sources.iter().map(|&source| inputs[usize::from(source)]));
        return true;
    }
    stack.resize(first + usize::from(prim.outputs[0]), 0);
    prim.fold(&inputs, &mut stack[first..]).is_ok()
}
