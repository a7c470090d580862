//! Compares the selector with a search that tries every state at every label.

use crate::meanings::pick;
use fastrand::Rng;
use pathforth::ir::{Body, Op};
use pathforth::select::matching::Matches;
use pathforth::select::{Limits, Selector};
use pathforth::table::{Bank, OpFlow, Prim, State};

const CELL_WORDS: &str =
    "dup dup drop swap over rot + + - < = and @ ! cells 2dup 1+ >r r> r@ um* 2swap execute";
const FLOAT_WORDS: &str = "fdup fswap f+ f* f< f@ f! s>f fover dup + swap";

/// Labels anywhere, and branches to them from anywhere, so every shape of graph turns up.
fn random_body(rng: &mut Rng, words: &str, labels: i64) -> Body {
    let words: Vec<_> = words.split(' ').map(|name| Prim::named(name).unwrap()).collect();
    let mut ops: Vec<_> = (0..labels).map(|label| Op::new(Prim::LABEL, label)).collect();
    for _ in 0..rng.usize(1..=16) {
        let op = match rng.u8(..16) {
            0..4 if labels > 0 => {
                let branches = [Prim::BRANCH_IF_ZERO, Prim::BRANCH_IF_NONZERO, Prim::BRANCH, Prim::LOOP];
                Op::new(*pick(rng, &branches), rng.i64(0..labels))
            }
            4 | 5 => Op::new(Prim::LIT, *pick(rng, &[0, 3, 1 << 40])),
            6 => Op::new(*pick(rng, &[Prim::HOME_FETCH, Prim::HOME_STORE, Prim::EXIT]), 0),
            _ => Op::new(*pick(rng, &words), 0),
        };
        ops.insert(rng.usize(..=ops.len()), op);
    }
    ops.push(Op::new(Prim::EXIT, 0));
    Body::plain(&ops)
}

/// For each operation, eight to the power of the number of loops around it.
fn weights(ops: &[Op]) -> Vec<f32> {
    let labels = ops.iter().enumerate().filter(|(_, op)| op.prim == Prim::LABEL);
    let loops: Vec<_> = labels
        .filter_map(|(at, label)| Some(at + 1..=ops.iter().rposition(|op| op.target() == label.label())?))
        .collect();
    (0..ops.len())
        .map(|at| 8f32.powi(loops.iter().filter(|inside| inside.contains(&at)).count() as i32))
        .collect()
}

/// The cheapest way through the operations when the labels have the given states.
fn cheapest(ops: &[Op], matches: &Matches, weights: &[f32], states: &[State], at_labels: &[State]) -> f32 {
    let mut costs = vec![[f32::INFINITY; 16]; ops.len() + 1];
    costs[0][usize::from(matches.limits().canonical().0)] = 0.0;
    for at in 0..ops.len() {
        if at > 0 && matches!(ops[at - 1].prim.traits.flow, OpFlow::Jump | OpFlow::Leave) {
            costs[at] = [costs[at].into_iter().fold(f32::INFINITY, f32::min); 16];
        }
        let transitions = [Bank::Data, Bank::Float].map(|bank| matches.transitions(bank));
        for edge in transitions.into_iter().cycle().take(4).flatten().chain(matches.at(at)) {
            let end = at + usize::from(edge.length);
            let required = ops[at..end].last().and_then(|op| op.label()).map(|label| at_labels[label]);
            for &state in states {
                let fits =
                    |next: &State| states.contains(next) && required.is_none_or(|required| required == *next);
                if let Some(next) = edge.follow(state).filter(fits) {
                    let through = costs[at][usize::from(state.0)] + edge.cost * weights[at];
                    costs[end][usize::from(next.0)] = costs[end][usize::from(next.0)].min(through);
                }
            }
        }
    }
    costs[ops.len()].into_iter().fold(f32::INFINITY, f32::min)
}

fn exhaustive(ops: &[Op], labels: u32, limits: Limits) -> f32 {
    let (mut matches, weights) = (Matches::default(), weights(ops));
    matches.find(ops, limits).unwrap();
    let states: Vec<_> = (0..16).map(State).filter(|&state| matches.allows(state)).collect();
    let assignments = (0..states.len().pow(labels)).map(|number| {
        (0..labels).map(|label| states[number / states.len().pow(label) % states.len()]).collect::<Vec<_>>()
    });
    assignments
        .map(|at_labels| cheapest(ops, &matches, &weights, &states, &at_labels))
        .fold(f32::INFINITY, f32::min)
}

fn compare(words: &str, most_labels: u32, bodies: u64) {
    let (mut selector, mut exact) = (Selector::default(), 0);
    for seed in 0..bodies {
        let mut rng = Rng::with_seed(seed);
        let labels = rng.u32(0..=most_labels);
        let body = random_body(&mut rng, words, labels.into());
        let limits = Limits {
            max_cached: *pick(&mut rng, &[0, 1, 2, 3, 3]),
            superinstructions: rng.u8(..4) > 0,
            ..Limits::default()
        };
        let (least, weights) = (exhaustive(&body.ops, labels, limits), weights(&body.ops));
        let plan = selector.select(&body, limits.canonical(), limits).unwrap();
        let priced = plan.steps.iter().filter(|step| step.adjustment == 0);
        let spent: f32 = priced.map(|step| f32::from(step.variant.cost) * weights[step.at as usize]).sum();
        let listing: Vec<_> = body.ops.iter().map(|op| (op.prim, op.argument)).collect();
        assert_eq!(
            plan.cost - plan.cost_of_adjustments,
            spent,
            "the plan misstates its cost: {listing:?} {limits:?}"
        );
        assert!(
            if plan.pinned == 0 { spent == least } else { spent >= least },
            "{spent}, not {least}: {listing:?} {limits:?}"
        );
        exact += u64::from(plan.pinned == 0);
    }
    assert!(exact > bodies * 9 / 10);
}

fn body_of(ops: &[(&str, i64)]) -> Body {
    let ops: Vec<_> =
        ops.iter().map(|&(name, argument)| Op::new(Prim::named(name).unwrap(), argument)).collect();
    Body::plain(&ops)
}

#[test]
fn the_path_that_runs_most_gets_the_state_that_suits_it() {
    // One way to the label ends in a call, which leaves one cell cached, and the other has three.
    let mut body = body_of(&[
        ("(0branch)", 0),
        ("(call)", 0),
        ("(branch)", 1),
        ("(label)", 0),
        ("(lit)", 1),
        ("(lit)", 2),
        ("(lit)", 3),
        ("(label)", 1),
        ("exit", 0),
    ]);
    body.ops.insert(8, Op::new(Prim::named("rot").unwrap(), 0));
    let (mut selector, limits) = (Selector::default(), Limits::default());
    let mut state_at_join = |calling: f32| {
        body.frequencies = vec![(0, 1.0), (1, calling), (3, 1.0 - calling), (7, 1.0)];
        let plan = selector.select(&body, limits.canonical(), limits).unwrap();
        plan.steps.iter().find(|step| step.covers() == (7..8)).unwrap().after
    };
    assert_eq!((state_at_join(0.99), state_at_join(0.01)), (State(1), State(3)));
}

#[test]
fn a_stack_pointer_catches_up_before_a_loop_and_not_within_it() {
    let body =
        body_of(&[("dup", 0), ("(label)", 0), ("(call)", 0), ("dup", 0), ("(0branch)", 0), ("exit", 0)]);
    let (mut selector, limits) = (Selector::default(), Limits::default());
    let plan = selector.select(&body, limits.canonical(), limits).unwrap();
    let adjusted: Vec<_> =
        plan.steps.iter().filter(|step| step.adjustment != 0).map(|step| step.at).collect();
    assert_eq!(adjusted, [1]);
}

#[test]
fn no_plan_for_cells_is_cheaper() {
    compare(CELL_WORDS, 4, 600);
}

#[test]
fn no_plan_with_floats_is_cheaper() {
    compare(FLOAT_WORDS, 2, 60);
}
