//! Resolves and checks the rewrite rules, and the bounds on the bits of results.

use crate::SpecFile;
use crate::mistake::Mistake;
use crate::model::{Name, RuleSpec, Spec};
use crate::sequence;
use crate::table::{Access, Argument, Bank, ResolvedRule, Term};

/// The optimiser keeps a rule's bindings in an array of this size.
const MOST_VARIABLES: usize = 6;
const ONE_CELL: [(usize, usize); 3] = [(0, 1), (0, 0), (0, 0)];

/// The variables of one rule, numbered in the order in which its left side names them.
struct Variables<'a> {
    spec: &'a Spec,
    names: Vec<String>,
}

impl Variables<'_> {
    fn resolve(&mut self, words: &Name, is_left_side: bool) -> Result<Vec<Term>, Mistake> {
        let mut unbound = None;
        let terms = sequence::resolve_with(self.spec, words, &mut |word| {
            let (term, name): (fn(u8) -> Term, _) = match word.as_bytes() {
                [b'#', _] => (Term::Constant, word),
                [b'?', _] => (Term::Flag, word),
                [b'x' | b'y' | b'z'] => (Term::Value, word),
                [b'~', b'x' | b'y' | b'z'] if !is_left_side => (Term::Bits, &word[1..]),
                _ => return None,
            };
            if is_left_side
                && self.names.len() < MOST_VARIABLES
                && !self.names.iter().any(|known| known == name)
            {
                self.names.push(name.to_owned());
            }
            let index = self.names.iter().position(|known| known == name);
            if index.is_none() {
                unbound = Some(word.to_owned());
            }
            index.map(|index| term(index as u8))
        });
        let Some(word) = unbound else { return terms };
        let help = format!("a rule has at most {MOST_VARIABLES} variables, and its left side names them all");
        Err(words.place.mistake(format!("`{word}` has no value here"), help))
    }
}

fn resolve(spec: &Spec, rule: &RuleSpec, files: &[SpecFile]) -> Result<ResolvedRule, Mistake> {
    let mut variables = Variables { spec, names: Vec::new() };
    let (from, to) = (variables.resolve(&rule.from, true)?, variables.resolve(&rule.to, false)?);
    let guard = match &rule.guard {
        Some(words) => variables.resolve(words, false)?,
        None => Vec::new(),
    };
    let has_meaning = |term: &Term| match *term {
        Term::Primitive(number) => spec.words[usize::from(number)].meaning.is_some(),
        _ => true,
    };
    let effect = sequence::effect(spec, &from);
    let is_tree = matches!(from.last(), Some(Term::Primitive(_))) && from.iter().all(has_meaning);
    let help = "write one expression over `x y z`, `#a` and `?f`, without shuffles";
    rule.from.require(
        is_tree && effect.iter().all(|&(taken, _)| taken == 0),
        "this cannot be matched",
        help,
    )?;
    let same_effect = sequence::effect(spec, &to) == effect;
    rule.to.require(same_effect, "the two sides have different stack effects", "leave the same items")?;
    if let Some(words) = &rule.guard {
        let is_condition = sequence::effect(spec, &guard) == ONE_CELL;
        words.require(is_condition, "this is no condition", "take nothing, and leave one flag")?;
    }
    let late = rule.late || guard.iter().any(|term| matches!(term, Term::Bits(_)));
    Ok(ResolvedRule { from, to, guard, late, origin: rule.from.place.describe(files) })
}

pub fn rule(spec: &Spec, rule: &RuleSpec, files: &[SpecFile]) -> Result<ResolvedRule, Mistake> {
    let resolved = resolve(spec, rule, files)?;
    let uses_bits = resolved.to.iter().any(|term| matches!(term, Term::Bits(_)));
    rule.to.require(!uses_bits, "a result cannot depend on what is known of bits", "use `~x` after `if`")?;
    Ok(resolved)
}

pub fn bound(spec: &Spec, bound: &RuleSpec, files: &[SpecFile]) -> Result<ResolvedRule, Mistake> {
    let resolved = resolve(spec, bound, files)?;
    let operands = &resolved.from[..resolved.from.len() - 1];
    let is_own_variable = |(index, term): (usize, &Term)| matches!(*term, Term::Value(variable) | Term::Constant(variable) if usize::from(variable) == index);
    let is_one_primitive = operands.iter().enumerate().all(is_own_variable)
        && sequence::effect(spec, &resolved.from) == ONE_CELL
        && bound.guard.is_none();
    let help = "write a variable for each input, then a primitive that gives one cell, and no `if`";
    bound.from.require(is_one_primitive, "this is not one primitive on its inputs", help)?;
    let is_arithmetic = |term: &Term| match *term {
        Term::Primitive(number) => {
            let word = &spec.words[usize::from(number)];
            let mut other_stacks = word.inputs[1..].iter().chain(&word.outputs[1..]);
            let is_plain = word.traits.access == Access::None && word.traits.argument == Argument::None;
            is_plain && other_stacks.all(Vec::is_empty) && !word.inputs[Bank::Data].is_empty()
        }
        Term::Literal(_) | Term::Constant(_) | Term::Bits(_) => true,
        Term::Value(_) | Term::Flag(_) => false,
    };
    let help = "compute on cells, from numbers, `#a` and `~x`";
    bound.to.require(resolved.to.iter().all(is_arithmetic), "this cannot be worked out from bits", help)?;
    Ok(resolved)
}
