//! What the homes hold at some point. A live value that is in none of them is in its slot.

use crate::optimise::graph::{Graph, Value};
use crate::table::Bank;
use crate::target;

const MOST_HOMES: usize = target::HOMES[1].len();

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Home {
    pub bank: Bank,
    pub number: u8,
}

impl Home {
    pub fn all(bank: Bank) -> impl DoubleEndedIterator<Item = Home> + ExactSizeIterator {
        (0..target::HOMES[bank as usize].len() as u8).map(move |number| Home { bank, number })
    }

    pub fn survives_host_call(self) -> bool {
        self.bank == Bank::Data && usize::from(self.number) >= target::VOLATILE_HOMES
    }
}

/// The homes in which a direct call passes these values.
pub fn conventional<'a>(
    graph: &'a Graph,
    values: impl Iterator<Item = Value> + 'a,
) -> impl Iterator<Item = (Home, Value)> + 'a {
    let mut counts = [0, 0];
    values.map(move |value| {
        let bank = graph[value].bank;
        counts[bank as usize] += 1;
        (Home { bank, number: counts[bank as usize] - 1 }, value)
    })
}

#[derive(Clone, Copy, PartialEq)]
pub struct Tenant {
    pub value: Value,
    /// Its slot holds it too.
    pub saved: bool,
}

#[derive(Clone, Copy, Default)]
pub struct HomeContents([[Option<Tenant>; MOST_HOMES]; 2]);

impl std::ops::Index<Home> for HomeContents {
    type Output = Option<Tenant>;

    fn index(&self, home: Home) -> &Option<Tenant> {
        &self.0[home.bank as usize][usize::from(home.number)]
    }
}

impl std::ops::IndexMut<Home> for HomeContents {
    fn index_mut(&mut self, home: Home) -> &mut Option<Tenant> {
        &mut self.0[home.bank as usize][usize::from(home.number)]
    }
}

impl HomeContents {
    pub fn home_of(&self, bank: Bank, value: Value) -> Option<Home> {
        let number = self.0[bank as usize]
            .iter()
            .position(|tenant| tenant.is_some_and(|tenant| tenant.value == value))?;
        Some(Home { bank, number: number as u8 })
    }

    pub fn tenants_of(&self, bank: Bank) -> impl Iterator<Item = (Home, Tenant)> {
        Home::all(bank).filter_map(|home| Some((home, self[home]?)))
    }

    pub fn tenants(&self) -> impl Iterator<Item = (Home, Tenant)> {
        self.tenants_of(Bank::Data).chain(self.tenants_of(Bank::Float))
    }

    pub fn retain(&mut self, mut keep: impl FnMut(Value) -> bool) {
        self.0
            .as_flattened_mut()
            .iter_mut()
            .for_each(|tenant| *tenant = tenant.filter(|tenant| keep(tenant.value)));
    }

    /// The last homes are taken first: calls need the first ones, and Rust spares the last.
    pub fn free(&self, bank: Bank) -> impl Iterator<Item = Home> {
        Home::all(bank).rev().filter(|&home| self[home].is_none())
    }
}
