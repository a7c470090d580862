//! Checks every rewrite rule of the specs against the meanings.

use crate::meanings::edgy_cell;
use crate::model::Model;
use fastrand::Rng;
use pathforth::ir::Op;
use pathforth::table::{Prim, Rule, Term};

const TRIALS: usize = 500;

/// The stacks that a side of a rule leaves; after a fault they hold only its code.
fn evaluate(terms: &[Term], values: &[i64]) -> Model {
    let ops = terms.iter().map(|term| match *term {
        Term::Primitive(number) => Op::new(Prim::from_number(number), 0),
        Term::Literal(value) => Op::new(Prim::LIT, value),
        Term::Value(index) | Term::Constant(index) => Op::new(Prim::LIT, values[usize::from(index)]),
        Term::Flag(index) => Op::new(Prim::LIT, -(values[usize::from(index)] & 1)),
    });
    let mut model = Model::default();
    model.run(&ops.collect::<Vec<_>>()).expect("a rule only computes");
    model.with_one_nan()
}

fn check(rule: &Rule) -> Result<(), String> {
    let mut rng = Rng::with_seed(1);
    let inputs = std::iter::repeat_with(|| [(); 6].map(|()| edgy_cell(&mut rng))).take(200 * TRIALS);
    let mut held = 0;
    for values in inputs.filter(|values| evaluate(rule.guard, values).stacks[0] != [0]).take(TRIALS) {
        let [from, to] = [rule.from, rule.to].map(|side| evaluate(side, &values).stacks);
        if from != to {
            return Err(format!("with {values:?} for its variables, {from:?} becomes {to:?}"));
        }
        held += 1;
    }
    if held > 0 { Ok(()) } else { Err("its guard never holds".into()) }
}

#[test]
fn every_rule_keeps_the_result() {
    let rules: Vec<_> = Prim::all().flat_map(Prim::rules).collect();
    let failures: Vec<_> =
        rules.iter().filter_map(|rule| Some(format!("{}: {}", rule.origin, check(rule).err()?))).collect();
    assert!(!rules.is_empty() && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_wrong_rule_is_noticed() {
    let terms = |shift: &str| {
        [Term::Value(0), Term::Literal(1), Term::Primitive(Prim::named(shift).unwrap().number())]
    };
    let (from, to) = (Box::leak(terms("arshift").into()), Box::leak(terms("rshift").into()));
    assert!(check(&Rule { from, to, guard: &[], origin: "" }).is_err());
}
