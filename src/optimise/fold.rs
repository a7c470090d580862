//! Appends a primitive in its simplest form: folded by its meaning, or rewritten by the specs' rules.
//!
//! Knows nothing of any one primitive, beyond the comparisons with zero that a branch implies.

use super::graph::{Cursor, Graph, Kind, Value, Values, is_computation};
use super::known_bits::KnownBits;
use crate::table::{Bank, Prim, Rule, Term};
use smallvec::SmallVec;

/// A spec may hold rules that undo each other.
const DEEPEST_REWRITE: u32 = 12;
const MOST_ITEMS: usize = 16;

type Bindings = [Option<Value>; 6];

pub struct Folder<'a, 'f> {
    /// With these, the late rules apply too.
    bits: Option<&'a mut KnownBits<'f>>,
    graph: &'a mut Graph,
    at: Cursor,
    rewrites_left: u32,
    enabled: bool,
}

impl<'a, 'f> Folder<'a, 'f> {
    pub fn new(graph: &'a mut Graph, at: Cursor, enabled: bool) -> Folder<'a, 'f> {
        Folder { bits: None, graph, at, rewrites_left: DEEPEST_REWRITE, enabled }
    }

    pub fn late(graph: &'a mut Graph, at: Cursor, bits: &'a mut KnownBits<'f>) -> Folder<'a, 'f> {
        Folder { bits: Some(bits), ..Folder::new(graph, at, true) }
    }

    /// The results of `prim` on `operands`.
    pub fn apply(&mut self, prim: Prim, mut operands: Values) -> Values {
        if let Some(simpler) = self.simplify(prim, &mut operands) {
            return simpler;
        }
        let is_flag = prim.gives_flag || self.keeps_flags(prim, &operands);
        let node =
            self.graph.append(self.at, Kind::Op(prim, 0), operands, [prim.outputs[0], prim.outputs[1]]);
        self.graph[node].is_flag = is_flag;
        self.graph.results(node).collect()
    }

    /// Other values for the results, if there are simpler ones. May exchange commuting operands.
    pub fn simplify(&mut self, prim: Prim, operands: &mut Values) -> Option<Values> {
        if !self.enabled || !is_computation(prim) {
            return None;
        }
        if prim.traits.commutative && self.graph.as_constant(operands[0]).is_some() {
            operands.reverse();
        }
        self.fold(prim, operands).or_else(|| self.rewrite(prim, operands))
    }

    /// The value to test for a branch on `flag`, and whether it must be zero for `flag` not to be.
    pub fn condition(&mut self, flag: Value) -> (Value, bool) {
        let zero = self.graph.number(0);
        let simpler = self.simplify(Prim::NOT_EQUAL, &mut [flag, zero][..].into());
        let flag = simpler.map_or(flag, |results| results[0]);
        let node = &self.graph[flag];
        match (node.prim(), &node.operands[..]) {
            (Some(prim @ (Prim::EQUAL | Prim::NOT_EQUAL)), &[inner, other])
                if other == zero && self.enabled =>
            {
                let (value, inverted) = self.condition_within(inner);
                (value, inverted != (prim == Prim::EQUAL))
            }
            _ => (flag, false),
        }
    }

    /// Makes the branch that ends the block test the simplest value that will do.
    pub fn simplify_branch(&mut self, branch: Value) {
        let (flag, inverted) = self.condition(self.graph[branch].operands[0]);
        self.graph[branch].operands[0] = flag;
        if inverted {
            self.graph[self.at.block].successors.reverse();
            self.graph[self.at.block].falls_to_zero ^= true;
        }
    }

    fn condition_within(&mut self, inner: Value) -> (Value, bool) {
        if self.graph[inner].is_flag { self.condition(inner) } else { (inner, false) }
    }

    fn fold(&mut self, prim: Prim, operands: &[Value]) -> Option<Values> {
        let inputs = operands
            .iter()
            .map(|&operand| self.graph.as_constant(operand))
            .collect::<Option<SmallVec<[i64; 4]>>>()?;
        let mut outputs = [0; MOST_ITEMS];
        prim.fold(&inputs, &mut outputs).ok()?;
        let banks = [Bank::Data, Bank::Float]
            .map(|bank| std::iter::repeat_n(bank, prim.outputs[bank as usize].into()));
        Some(
            banks
                .into_iter()
                .flatten()
                .zip(outputs)
                .map(|(bank, bits)| self.graph.constant(bank, bits))
                .collect(),
        )
    }

    /// Whether flags in give a flag out, which the meaning shows on the four cases.
    fn keeps_flags(&self, prim: Prim, operands: &[Value]) -> bool {
        let on_flags = prim.inputs == [2, 0, 0]
            && prim.outputs == [1, 0, 0]
            && operands.iter().all(|&each| self.graph[each].is_flag);
        on_flags
            && [[0, 0], [0, -1], [-1, 0], [-1, -1]].iter().all(|inputs| {
                let mut output = [0];
                prim.fold(inputs, &mut output).is_ok() && matches!(output, [0 | -1])
            })
    }

    fn rewrite(&mut self, prim: Prim, operands: &[Value]) -> Option<Values> {
        self.rewrites_left = self.rewrites_left.checked_sub(1)?;
        let rewritten = prim.rules().iter().find_map(|rule| self.try_rule(rule, prim, operands));
        self.rewrites_left += 1;
        rewritten
    }

    fn try_rule(&mut self, rule: &Rule, prim: Prim, operands: &[Value]) -> Option<Values> {
        if rule.late && self.bits.is_none() {
            return None;
        }
        let mut bindings = Bindings::default();
        self.match_operands(prim, operands, &rule.from[..rule.from.len() - 1], &mut bindings)?;
        let guard = self.evaluate(rule.guard, &bindings);
        let holds = guard.iter().all(|&flag| self.graph.as_constant(flag).is_some_and(|flag| flag != 0));
        holds.then(|| self.evaluate(rule.to, &bindings))
    }

    /// Matches the end of `terms`, and gives what is left before it.
    fn match_operands<'t>(
        &self,
        prim: Prim,
        operands: &[Value],
        terms: &'t [Term],
        bindings: &mut Bindings,
    ) -> Option<&'t [Term]> {
        let before = *bindings;
        let in_order = operands
            .iter()
            .rev()
            .try_fold(terms, |terms, &operand| self.match_value(operand, terms, bindings));
        if in_order.is_some() || !prim.traits.commutative {
            return in_order;
        }
        *bindings = before;
        operands.iter().try_fold(terms, |terms, &operand| self.match_value(operand, terms, bindings))
    }

    fn match_value<'t>(
        &self,
        value: Value,
        terms: &'t [Term],
        bindings: &mut Bindings,
    ) -> Option<&'t [Term]> {
        let (&term, rest) = terms.split_last()?;
        let node = &self.graph[value];
        let variable = match (term, node.kind) {
            (Term::Literal(wanted), Kind::Constant(found)) => return (wanted == found).then_some(rest),
            (Term::Primitive(number), Kind::Op(prim, _)) if prim.number() == number && node.is_pure() => {
                return self.match_operands(prim, &node.operands, rest, bindings);
            }
            (Term::Value(variable), _) | (Term::Constant(variable), Kind::Constant(_)) => variable,
            (Term::Flag(variable), _) if node.is_flag => variable,
            _ => return None,
        };
        (*bindings[usize::from(variable)].get_or_insert(value) == value).then_some(rest)
    }

    /// Runs one side of a rule on values instead of numbers.
    fn evaluate(&mut self, terms: &[Term], bindings: &Bindings) -> Values {
        let mut stacks = [Values::new(), Values::new(), Values::new()];
        for &term in terms {
            match term {
                Term::Literal(number) => stacks[0].push(self.graph.number(number)),
                Term::Value(variable) | Term::Constant(variable) | Term::Flag(variable) => {
                    stacks[0].extend(bindings[usize::from(variable)])
                }
                Term::Bits(variable) => {
                    let known = self.bits.as_mut().zip(bindings[usize::from(variable)]);
                    let bits = known.map_or(-1, |(bits, value)| bits.of(self.graph, value));
                    stacks[0].push(self.graph.number(bits));
                }
                Term::Primitive(number) => {
                    let prim = Prim::from_number(number);
                    let mut inputs = Values::new();
                    for (stack, count) in stacks.iter_mut().zip(prim.inputs) {
                        inputs.extend(stack.drain(stack.len() - usize::from(count)..));
                    }
                    let outputs = match prim.shuffle {
                        Some(sources) => sources.iter().map(|&source| inputs[usize::from(source)]).collect(),
                        None => self.apply(prim, inputs),
                    };
                    let mut outputs = outputs.into_iter();
                    stacks
                        .iter_mut()
                        .zip(prim.outputs)
                        .for_each(|(stack, count)| stack.extend(outputs.by_ref().take(count.into())));
                }
            }
        }
        stacks.into_iter().flatten().collect()
    }
}
