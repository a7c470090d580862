//! The selection that a compiler without a search would make, as a yardstick for the search.
//!
//! It takes the longest, then the cheapest, variant that fits the current state. Every label
//! has the state of a canonical call, except those of a jump table, which need an empty cache.

use super::matching::{Edge, Matches};
use super::plan::Plan;
use super::stretch::Stretches;
use crate::table::State;

/// Fills in the plan's steps and its cost.
pub fn choose(matches: &Matches, stretches: &Stretches, entry: State, plan: &mut Plan) {
    let mut states = vec![matches.limits().canonical(); stretches.junctions];
    for stretch in stretches.list.iter().filter(|stretch| !stretch.falls_into_label) {
        if let Some(to) = stretch.to
            && matches.at(stretch.ops.end - 1).all(|edge| edge.after == 0)
        {
            states[to] = State(0);
        }
    }
    states[0] = entry;
    (plan.cost, plan.pinned) = (0.0, 0);
    let Plan { steps, cost, .. } = plan;
    for stretch in &stretches.list {
        let first = steps.len();
        let (mut position, mut state) =
            (stretch.ops.start - usize::from(stretch.labelled), states[stretch.from]);
        let exit = stretch.to.map(|to| states[to]);
        while position < stretch.ops.end {
            let must_reach = |edge: &Edge| {
                exit.filter(|_| {
                    !stretch.falls_into_label && position + usize::from(edge.length) == stretch.ops.end
                })
            };
            let starts = (0..16).map(State).filter(|&start| matches.allows(start));
            let choices = starts.flat_map(|start| matches.at(position).map(move |edge| (start, edge)));
            let (start, edge) = choices
                .filter(|(start, edge)| {
                    edge.follow(*start).is_some_and(|next| must_reach(edge).is_none_or(|exit| exit == next))
                })
                .min_by_key(|(start, edge)| {
                    let detour: u16 =
                        matches.steps_between(position, state, *start).map(|step| step.variant.cost).sum();
                    (*start != state, u8::MAX - edge.length, detour + edge.variant.cost)
                })
                .expect("the spec checker proves every primitive reachable from every state");
            steps.extend(matches.steps_between(position, state, start));
            let step = edge.step(position, start);
            (position, state) = (position + usize::from(edge.length), step.after);
            steps.push(step);
        }
        steps.extend(matches.steps_between(position, state, exit.unwrap_or(state)));
        *cost += steps[first..].iter().map(|step| f32::from(step.variant.cost)).sum::<f32>() * stretch.weight;
    }
}
