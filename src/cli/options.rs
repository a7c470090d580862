//! The options that say how the Forth system is set up.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use pathforth::native::{Level, Settings};
use pathforth::optimise::{Pass, Passes};
use pathforth::runtime::{Filled, Sizes};
use pathforth::select::Limits;

/// How the Forth system is set up.
#[derive(clap::Args, Clone, Default)]
pub struct SystemOptions {
    /// The size of data space; a number of cells, or with the unit b, k, M, G or T [default: 1G]
    #[arg(short = 'm', long, value_name = "SIZE", value_parser = size)]
    dictionary_size: Option<usize>,
    /// The size of the data stack [default: 2M]
    #[arg(short = 'd', long, value_name = "SIZE", value_parser = size)]
    data_stack_size: Option<usize>,
    /// The size of the return stack [default: 2M]
    #[arg(short = 'r', long, value_name = "SIZE", value_parser = size)]
    return_stack_size: Option<usize>,
    /// The size of the float stack [default: 2M]
    #[arg(short = 'f', long, value_name = "SIZE", value_parser = size)]
    fp_stack_size: Option<usize>,
    /// The size of the locals stack [default: 2M]
    #[arg(short = 'l', long, value_name = "SIZE", value_parser = size)]
    locals_stack_size: Option<usize>,

    /// 0: the selector alone; 1: optimise what turns out to be hot; 2: optimise every word that runs [default: 1]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(0..=2))]
    optimise: Option<u8>,
    /// Switch off a pass of the optimiser
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass())]
    no_pass: Vec<Pass>,
    /// Optimise a word after this many calls [default: 1000]
    #[arg(long, value_name = "CALLS")]
    heat: Option<u32>,
    /// Keep at most N items of each stack in the cache registers [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=3))]
    max_cached: Option<u8>,
    /// Cover every primitive with a variant of its own
    #[arg(long)]
    no_superinstructions: bool,
    /// Take the best next variant instead of searching for the cheapest sequence
    #[arg(long)]
    greedy: bool,
    #[command(flatten)]
    pub reports: super::reports::Wanted,
    /// Map memory where its addresses need 64 bits, as a second instance in a process would be
    #[arg(long, hide = true)]
    map_high: bool,
    #[arg(skip)]
    pub for_image: bool,
}

fn pass() -> impl TypedValueParser<Value = Pass> {
    let names = PossibleValuesParser::new(
        Pass::ALL.iter().map(|pass| PossibleValue::new(pass.name()).help(pass.doc())),
    );
    names.try_map(|name| {
        Pass::ALL.iter().copied().find(|pass| pass.name() == name).ok_or("there is no such pass")
    })
}

/// The processor features that `PATHFORTH_AVOID` names, as bits. Built executables heed it too.
pub fn avoided_features() -> u8 {
    let Ok(names) = std::env::var("PATHFORTH_AVOID") else { return 0 };
    let is_named = |feature: &str| names == "all" || names.split(',').any(|name| name == feature);
    let bits = (0..u8::BITS).map(|bit| 1 << bit);
    bits.filter(|&bit| pathforth::table::missing_features(bit, 0).any(is_named)).sum()
}

/// As in Gforth, a size without a unit counts cells.
fn size(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let shift = match unit {
        "b" => 0,
        "" | "e" => 3,
        "k" | "K" => 10,
        "M" => 20,
        "G" => 30,
        "T" => 40,
        _ => return Err("the units are b, e, k, M, G and T".into()),
    };
    number
        .parse::<usize>()
        .map_err(|error| error.to_string())?
        .checked_mul(1 << shift)
        .ok_or("it is too large".into())
}

impl SystemOptions {
    pub fn sizes(&self) -> Sizes {
        let usual = Sizes::default();
        Sizes {
            data_space: self.dictionary_size,
            data_stack: self.data_stack_size.unwrap_or(usual.data_stack),
            float_stack: self.fp_stack_size.unwrap_or(usual.float_stack),
            locals_stack: self.locals_stack_size.unwrap_or(usual.locals_stack),
            return_stack: self.return_stack_size.unwrap_or(usual.return_stack),
            map_low: !self.map_high,
            image: self.for_image.then(Filled::default),
        }
    }

    pub fn settings(&self) -> Settings {
        let usual = Settings::default();
        let limits = Limits {
            max_cached: self.max_cached.unwrap_or(usual.limits.max_cached),
            superinstructions: !self.no_superinstructions,
            greedy: self.greedy,
            avoided_features: avoided_features(),
            ..usual.limits
        };
        let passes = self.no_pass.iter().fold(Passes::default(), |passes, &pass| passes.without(pass));
        Settings {
            level: self
                .optimise
                .map_or(usual.level, |level| [Level::Plain, Level::Tiered, Level::Eager][usize::from(level)]),
            heat: self.heat.unwrap_or(usual.heat),
            passes,
            limits,
        }
    }
}
