//! The settings that a program is compiled with.

use crate::meanings::pick;
use fastrand::Rng;
use pathforth::native::{Level, Settings};
use pathforth::optimise::{Pass, Passes};
use pathforth::select::Limits;
use pathforth::table::{Prim, Trie};
use std::fmt;

#[derive(Clone, Copy)]
pub struct TrialMode {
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
        ..Limits::default()
    }
}

/// Half the time as users get it, and otherwise with any limits, passes and placement.
fn any_mode(rng: &mut Rng, level: Level) -> TrialMode {
    let mut settings =
        Settings { level, heat: *pick(rng, &[1, 1, 2, 2, 3, 4, 5, 9, 17]), ..Settings::default() };
    if rng.bool() {
        return TrialMode { settings, map_low: true };
    }
    settings.limits = any_limits(rng);
    let rarity = *pick(rng, &[2, 6, 100]);
    settings.passes =
        Pass::ALL.iter().copied().filter(|_| rng.u8(..rarity) == 0).fold(settings.passes, Passes::without);
    TrialMode { settings, map_low: rng.bool() }
}

pub fn for_seed(seed: u64) -> [TrialMode; 3] {
    let mut rng = Rng::with_seed(!seed);
    [Level::Plain, Level::Eager, Level::Tiered].map(|level| any_mode(&mut rng, level))
}

/// The nearest command line, for whoever looks into a failure.
impl fmt::Display for TrialMode {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Settings { level, heat, passes, limits } = self.settings;
        write!(formatter, "-O{} --heat {heat} --max-cached {}", level as u8, limits.max_cached)?;
        for pass in Pass::ALL.iter().filter(|&&pass| !passes.has(pass)) {
            write!(formatter, " --no-pass {}", pass.name())?;
        }
        let switches = [
            (!limits.superinstructions, " --no-superinstructions"),
            (limits.greedy, " --greedy"),
            (!self.map_low, " --map-high"),
            (limits.avoided_features != 0, " (on a baseline processor)"),
        ];
        switches.iter().filter(|switch| switch.0).try_for_each(|switch| formatter.write_str(switch.1))
    }
}
