//! Times the stages and keeps a record of the code, for the reports that a user can ask for.
//!
//! While no report is wanted, each hook is one test of an empty option.

use super::{Compiled, Unit};
use crate::dictionary::Dictionary;
use crate::runtime::sampler;
use std::time::{Duration, Instant};

/// What the process is busy with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Start,
    Interpret,
    Optimise,
    Select,
    Emit,
    Run,
}

impl Stage {
    pub const ALL: [Stage; 6] =
        [Stage::Start, Stage::Interpret, Stage::Optimise, Stage::Select, Stage::Emit, Stage::Run];

    pub fn name(self) -> &'static str {
        ["start-up", "interpreter", "optimiser", "selector", "emitter", "compiled code"][self as usize]
    }
}

/// Is shown each piece of code as it is put in place.
pub type Listener = Box<dyn FnMut(&Dictionary, &Unit, &Compiled)>;

struct Active {
    stage: Stage,
    since: Instant,
    times: [Duration; Stage::ALL.len()],
    listener: Listener,
}

#[derive(Default)]
pub struct Observer(Option<Box<Active>>);

impl Observer {
    /// One that has been in [`Stage::Start`] since the given time.
    pub fn new(since: Instant, listener: Listener) -> Observer {
        Observer(Some(Box::new(Active { stage: Stage::Start, since, times: Default::default(), listener })))
    }

    /// Charges the time from now on to `stage`, and gives the stage that it interrupts.
    #[inline]
    pub fn enter(&mut self, stage: Stage) -> Stage {
        self.0.as_mut().map_or(stage, |active| active.enter(stage))
    }

    /// The time in a stage, up to the last change of stage.
    pub fn time(&self, stage: Stage) -> Duration {
        self.0.as_ref().map_or(Duration::ZERO, |active| active.times[stage as usize])
    }

    pub(super) fn installed(&mut self, dictionary: &Dictionary, unit: &Unit, compiled: &Compiled) {
        if let Some(active) = &mut self.0 {
            (active.listener)(dictionary, unit, compiled);
        }
    }
}

impl Active {
    #[cold]
    fn enter(&mut self, stage: Stage) -> Stage {
        let now = Instant::now();
        self.times[self.stage as usize] += now - std::mem::replace(&mut self.since, now);
        sampler::set_tag(stage as u8);
        std::mem::replace(&mut self.stage, stage)
    }
}
