//! The settings that a program is compiled with.

use fastrand::Rng;
use pathforth::native::Settings;
use pathforth::select::Limits;
use pathforth::table::{Prim, Trie};

#[derive(Clone, Copy, Debug)]
pub struct Mode {
    pub settings: Settings,
    pub map_low: bool,
}

/// The processor features that every primitive can do without.
fn optional_features() -> u8 {
    let needed_by = |prim: Prim| {
        let variants = Trie::starting_with(prim).patterns().flat_map(|pattern| pattern.variants());
        variants.map(|(_, row)| row.features).reduce(|all, features| all & features).unwrap_or(0)
    };
    static OPTIONAL: std::sync::OnceLock<u8> = std::sync::OnceLock::new();
    *OPTIONAL.get_or_init(|| !Prim::all().fold(0, |needed, prim| needed | needed_by(prim)))
}

fn any_limits(rng: &mut Rng) -> Limits {
    Limits {
        max_cached: rng.u8(0..=3),
        superinstructions: rng.u8(..3) > 0,
        greedy: rng.u8(..4) == 0,
        avoided_features: if rng.u8(..3) == 0 { optional_features() } else { 0 },
    }
}

pub fn for_seed(seed: u64) -> Vec<Mode> {
    let mut rng = Rng::with_seed(!seed);
    vec![
        Mode { settings: Settings::default(), map_low: true },
        Mode {
            settings: Settings { limits: any_limits(&mut rng), ..Settings::default() },
            map_low: rng.bool(),
        },
    ]
}
