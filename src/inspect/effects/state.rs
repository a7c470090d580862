//! What is known on one path through a word: the depths, and which items are zero.

use crate::table::Prim;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KnownValue {
    Number(i64),
    NonZero,
    /// Values with the same test are zero together, or, if just one is inverted, never together.
    Open {
        test: u32,
        inverted: bool,
    },
}

impl KnownValue {
    /// Stands for an open value outside any state.
    pub const ANY: KnownValue = KnownValue::Open { test: 0, inverted: false };

    pub fn is_true(self) -> Option<bool> {
        match self {
            KnownValue::Number(number) => Some(number != 0),
            KnownValue::NonZero => Some(true),
            KnownValue::Open { .. } => None,
        }
    }

    /// The flag that is true if this is not zero, or if inverted, if it is.
    fn flag(self, invert: bool) -> KnownValue {
        match self {
            KnownValue::Open { test, inverted } => KnownValue::Open { test, inverted: inverted != invert },
            _ => KnownValue::Number(-i64::from(self.is_true() != Some(invert))),
        }
    }

    /// All that can be said of a value that is one of the two, if anything.
    pub fn either(self, other: KnownValue) -> Option<KnownValue> {
        match (self.is_true()?, other.is_true()?) {
            _ if self == other => Some(self),
            (true, true) => Some(KnownValue::NonZero),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum ItemPlace {
    Local(i64),
    Memory(i64),
}

#[derive(Clone, Default, PartialEq)]
pub struct StackState {
    /// Of the data and float stacks, relative to the entry.
    pub depth: [i32; 2],
    pub lowest: [i32; 2],
    /// The top items of the data stack, as far as they are known.
    items: Vec<KnownValue>,
    pub returns: Vec<KnownValue>,
    places: Vec<(ItemPlace, KnownValue)>,
    tests: u32,
    /// Calls that could have returned in another way, whose flags no branch has tested since.
    pub untested: u32,
}

impl StackState {
    pub fn fresh(&mut self) -> KnownValue {
        self.tests += 1;
        KnownValue::Open { test: self.tests, inverted: false }
    }

    pub fn top(&self) -> KnownValue {
        self.items.last().copied().unwrap_or(KnownValue::ANY)
    }

    pub fn push(&mut self, value: KnownValue) {
        self.depth[0] += 1;
        self.items.push(value);
    }

    pub fn pop(&mut self) -> KnownValue {
        self.shift(0, 1, 0);
        self.items.pop().unwrap_or_else(|| self.fresh())
    }

    /// Changes only the depth of a stack.
    pub fn shift(&mut self, stack: usize, taken: i32, left: i32) {
        self.lowest[stack] = self.lowest[stack].min(self.depth[stack] - taken);
        self.depth[stack] += left - taken;
    }

    /// Replaces items by ones of which nothing is known, except perhaps of the top one.
    pub fn replace(&mut self, taken: i32, left: i32, top: KnownValue) {
        self.shift(0, taken, left);
        self.items.truncate(self.items.len().saturating_sub(taken as usize));
        for rest in (0..left).rev() {
            let value = if rest == 0 && top.is_true().is_some() { top } else { self.fresh() };
            self.items.push(value);
        }
    }

    pub fn fetch(&mut self, place: ItemPlace) -> KnownValue {
        let known = self.places.iter().find(|known| known.0 == place).map(|known| known.1);
        known.unwrap_or_else(|| {
            let value = self.fresh();
            self.places.push((place, value));
            value
        })
    }

    pub fn store(&mut self, place: ItemPlace, value: Option<KnownValue>) {
        self.places.retain(|known| known.0 != place);
        self.places.extend(value.map(|value| (place, value)));
    }

    fn values(&mut self) -> impl Iterator<Item = &mut KnownValue> {
        self.items.iter_mut().chain(&mut self.returns).chain(self.places.iter_mut().map(|known| &mut known.1))
    }

    /// The state on the side of a branch where `flag` has this truth, if it can.
    pub fn assuming(&self, flag: KnownValue, truth: bool) -> Option<StackState> {
        let mut state = (flag.is_true() != Some(!truth)).then(|| self.clone())?;
        for value in state.values() {
            if let (
                KnownValue::Open { test, inverted },
                KnownValue::Open { test: own, inverted: own_inverted },
            ) = (flag, *value)
                && test == own
            {
                *value = if truth == (inverted == own_inverted) {
                    KnownValue::NonZero
                } else {
                    KnownValue::Number(0)
                };
            }
        }
        Some(state)
    }

    pub fn forget_values(&mut self) {
        (self.items, self.places) = Default::default();
        self.returns = (0..self.returns.len()).map(|_| self.fresh()).collect();
    }

    /// What holds in both of two states with the same depths. Tests are numbered in order, so that
    /// equal knowledge gives equal states.
    pub fn join(&self, other: &StackState) -> StackState {
        let mut pairs: Vec<[KnownValue; 2]> = Vec::new();
        let mut join = |(&own, &other): (&KnownValue, &KnownValue)| {
            own.either(other).unwrap_or_else(|| {
                let same = pairs.iter().position(|&pair| pair == [own, other]).map(|index| (index, false));
                let opposite = || {
                    pairs
                        .iter()
                        .position(|&pair| pair == [own, other].map(|value| value.flag(true)))
                        .map(|index| (index, true))
                };
                let (index, inverted) = same.or_else(opposite).unwrap_or_else(|| {
                    pairs.push([own, other]);
                    (pairs.len() - 1, false)
                });
                KnownValue::Open { test: index as u32 + 1, inverted }
            })
        };
        let mut items: Vec<_> =
            self.items.iter().rev().zip(other.items.iter().rev()).map(&mut join).collect();
        items.reverse();
        let returns = self.returns.iter().zip(&other.returns).map(&mut join).collect();
        let in_both = self.places.iter().filter_map(|(place, own)| {
            other.places.iter().find(|known| known.0 == *place).map(|known| (*place, join((own, &known.1))))
        });
        let places = in_both.collect();
        let lowest = [0, 1].map(|stack| self.lowest[stack].min(other.lowest[stack]));
        StackState {
            depth: self.depth,
            lowest,
            items,
            returns,
            places,
            tests: pairs.len() as u32,
            untested: self.untested.min(other.untested),
        }
    }

    /// Runs a primitive that neither branches nor calls. None if it reaches beneath the return stack.
    pub fn apply(&mut self, prim: Prim) -> Option<()> {
        let (taken, left) = (prim.inputs.map(usize::from), prim.outputs.map(usize::from));
        self.shift(1, taken[1] as i32, left[1] as i32);
        let mut inputs: Vec<KnownValue> = (0..taken[0]).map(|_| self.pop()).collect();
        inputs.reverse();
        inputs.extend(self.returns.drain(self.returns.len().checked_sub(taken[2])?..));
        let outputs = self
            .results(prim, &inputs)
            .unwrap_or_else(|| (0..left[0] + left[2]).map(|_| self.fresh()).collect());
        outputs[..left[0]].iter().for_each(|&value| self.push(value));
        self.returns.extend(&outputs[left[0]..]);
        Some(())
    }

    fn results(&mut self, prim: Prim, inputs: &[KnownValue]) -> Option<Vec<KnownValue>> {
        if prim.uses_floats() {
            return None;
        }
        if let Some(shuffle) = prim.shuffle {
            return Some(shuffle.iter().map(|&input| inputs[usize::from(input)]).collect());
        }
        match (prim, inputs) {
            (_, [KnownValue::Number(0), _] | [_, KnownValue::Number(0)]) if prim.name == "and" => {
                return Some(vec![KnownValue::Number(0)]);
            }
            (Prim::FETCH, &[KnownValue::Number(address)]) => {
                return Some(vec![self.fetch(ItemPlace::Memory(address))]);
            }
            (Prim::STORE | Prim::ADD_STORE, &[_, KnownValue::Number(address)]) => {
                self.store(ItemPlace::Memory(address), None)
            }
            (
                Prim::EQUAL | Prim::NOT_EQUAL,
                &[value, KnownValue::Number(0)] | &[KnownValue::Number(0), value],
            ) => {
                return Some(vec![value.flag(prim == Prim::EQUAL)]);
            }
            _ => {}
        }
        let number =
            |value: &KnownValue| if let KnownValue::Number(number) = *value { Some(number) } else { None };
        let numbers: Vec<i64> = inputs.iter().map(number).collect::<Option<_>>()?;
        let mut outputs = vec![0; prim.outputs[0].into()];
        let is_folded =
            crate::optimise::graph::is_computation(prim) && prim.fold(&numbers, &mut outputs).is_ok();
        is_folded.then(|| outputs.into_iter().map(KnownValue::Number).collect())
    }
}
