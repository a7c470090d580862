//! Checks every rewrite rule of the specs against the meanings.

use crate::meanings::{edgy_cell, pick};
use crate::model::Model;
use fastrand::Rng;
use pathforth::ir::Op;
use pathforth::table::{Access, Prim, Rule, Term};

const TRIALS: usize = 500;

/// A rule's variables, and for each some bits that the optimiser cannot rule out though they are clear.
struct RuleInputs {
    values: [i64; 6],
    doubtful: i64,
}

impl RuleInputs {
    fn random(rng: &mut Rng) -> RuleInputs {
        let mut values = [(); 6].map(|()| edgy_cell(rng));
        // Guards ask for narrow values, and for shifts that add up to a word's size.
        if rng.bool() {
            values[0] &= u32::MAX as i64;
        }
        if rng.u8(..4) == 0 {
            values[1] = rng.i64(0..=64);
            values[2] = *pick(rng, &[32, 64]) - values[1];
        }
        RuleInputs { values, doubtful: if rng.bool() { 0 } else { edgy_cell(rng) } }
    }
}

/// The stacks that a side of a rule leaves; after a fault they hold only its code.
fn evaluate(terms: &[Term], RuleInputs { values, doubtful }: &RuleInputs) -> Model {
    let ops = terms.iter().map(|term| match *term {
        Term::Primitive(number) => Op::new(Prim::from_number(number), 0),
        Term::Literal(value) => Op::new(Prim::LIT, value),
        Term::Value(index) | Term::Constant(index) => Op::new(Prim::LIT, values[usize::from(index)]),
        Term::Flag(index) => Op::new(Prim::LIT, -(values[usize::from(index)] & 1)),
        Term::Bits(index) => Op::new(Prim::LIT, values[usize::from(index)] | doubtful),
    });
    let mut model = Model { memory: [u8::MAX; _], ..Model::default() };
    model.run(&ops.collect::<Vec<_>>()).expect("a rule only computes");
    model.with_one_nan()
}

fn check(rule: &Rule) -> Result<(), String> {
    let mut rng = Rng::with_seed(1);
    let inputs = std::iter::repeat_with(|| RuleInputs::random(&mut rng)).take(200 * TRIALS);
    let mut held = 0;
    for values in inputs.filter(|values| evaluate(rule.guard, values).stacks[0] != [0]).take(TRIALS) {
        let [from, to] = [rule.from, rule.to].map(|side| evaluate(side, &values).stacks);
        if from != to {
            return Err(format!("with {:?} for its variables, {from:?} becomes {to:?}", values.values));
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
fn no_result_has_bits_beyond_its_bound() {
    let mut rng = Rng::with_seed(1);
    for prim in Prim::all() {
        for bound in prim.bounds() {
            for _ in 0..4 * TRIALS {
                let mut binding = RuleInputs::random(&mut rng);
                if prim.traits.access != Access::None {
                    binding.values[0] = 0;
                }
                let [result, bits] = [bound.from, bound.to].map(|side| evaluate(side, &binding).stacks[0][0]);
                assert_eq!(result & !bits, 0, "{}: {:?} give {result:x}", bound.origin, binding.values);
            }
        }
    }
}

#[test]
fn a_wrong_rule_is_noticed() {
    let terms = |shift: &str| {
        [Term::Value(0), Term::Literal(1), Term::Primitive(Prim::named(shift).unwrap().number())]
    };
    let (from, to) = (Box::leak(terms("arshift").into()), Box::leak(terms("rshift").into()));
    assert!(check(&Rule { from, to, guard: &[], late: false, origin: "" }).is_err());
}
