//! Straight code: primitives, literals, memory and locals.

use super::{Choice, Generator, Held};
use crate::meanings::edgy_cell;
use pathforth::ir::{Body, Op};
use pathforth::table::{Access, Boundary, OpFlow, Prim, Rule, Term};
use std::sync::LazyLock;

pub const STATEMENTS: &[Choice] = &[
    (10, |generator| generator.push(0)),
    (14, Generator::common_word),
    (10, Generator::any_primitive),
    (8, Generator::with_operand),
    (4, Generator::rule),
    (2, Generator::division),
    (9, Generator::store),
    (3, Generator::overlap),
    (6, Generator::float_statement),
    (4, Generator::local_statement),
    (2, |generator| generator.take(&["note", "note", "."])),
];

const COMPARISONS: &[&str] = &["=", "<>", "<", ">", "<=", ">=", "u<", "u>", "u<=", "u>="];
const OPERATORS: &[&str] = &["+", "-", "*", "and", "or", "xor", "lshift", "rshift", "arshift", "min", "max"];
const COMMON: &str = "dup dup drop swap swap over over rot -rot nip tuck 2dup + + - * and xor 1+ 0=";

fn traps(prim: Prim) -> bool {
    Body::plain(&[Op::new(prim, 0)]).ops.iter().any(|op| op.prim.traits.traps)
}

/// Every word of the specs that only computes, so that a new one joins in by itself.
static PURE: LazyLock<Vec<Prim>> = LazyLock::new(|| {
    let computes = |op: &Op| {
        let traits = op.prim.traits;
        traits.access == Access::None && traits.flow == OpFlow::Next && traits.boundary == Boundary::Anywhere
    };
    let visible = Prim::all().filter(|prim| !prim.traits.internal && !prim.uses_return_stack());
    visible.filter(|&prim| Body::plain(&[Op::new(prim, 0)]).ops.iter().all(computes)).collect()
});

static RULES: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
    let is_hidden =
        |term: &Term| matches!(*term, Term::Primitive(number) if !PURE.contains(&Prim::from_number(number)));
    Prim::all().flat_map(Prim::rules).filter(|rule| !rule.from.iter().any(is_hidden)).collect()
});

impl Generator {
    pub fn literal(&mut self) -> i64 {
        edgy_cell(&mut self.rng)
    }

    /// Code for a cell that does not depend on the data stack.
    fn source(&mut self) -> String {
        let mut choices = vec!["v0 @", "v1 @", "v2 @", "x0", "x1", "twelve", "trace @", "z @"];
        choices.extend(self.scope.locals[0].iter().flat_map(|name| [name.as_str(); 2]));
        match self.scope.returns[..] {
            [.., Held::Loop(_), Held::Loop(_)] => choices.extend(["i", "j", "i'", "i", "j", "i", "j"]),
            [.., Held::Loop(_)] => choices.extend(["i"; 7]),
            [.., Held::Cell] => choices.extend(["r@"; 5]),
            _ => {}
        }
        choices[self.rng.usize(..choices.len())].into()
    }

    /// Pushes one item.
    pub fn push(&mut self, bank: usize) {
        if bank == 1 {
            return self.group(Generator::push_float);
        }
        let text = match self.rng.u8(..10) {
            0..3 => self.literal().to_string(),
            3..5 if self.scope.depths[0] > 0 => match self.rng.usize(..self.scope.depths[0]) {
                place @ 0..3 => ["dup", "over", "third"][place].into(),
                place => format!("{place} pick"),
            },
            5 => format!("{} {}", self.address(), self.any(&["@", "@", "c@", "w@", "l@"])),
            _ => self.source(),
        };
        self.cells(text, 1);
    }

    fn push_float(&mut self) {
        let text = match self.rng.u8(..8) {
            0..2 => {
                self.any(&["0e", "-0e", "1e", "0.1e", "-2.5e", "3e", "1e308", "1e-310", "0e 0e f/"]).into()
            }
            2 => format!("{} s>f", self.source()),
            3 => format!("{} f@", self.address()),
            4 if self.scope.depths[1] > 0 => format!("{} fpick", self.rng.usize(..self.scope.depths[1])),
            5 | 6 if !self.scope.locals[1].is_empty() => self.any(&self.scope.locals[1].clone()),
            _ => format!("{} f@", self.float_address()),
        };
        self.both(text, [0, 1]);
    }

    /// Pushes something to branch on.
    pub fn flag(&mut self) {
        self.group(|generator| {
            if generator.uses_floats && generator.one_in(6) {
                (0..2).for_each(|_| generator.push(1));
                let comparison = generator.any(&["f<", "f>", "f=", "f<=", "f>=", "f<>"]);
                return generator.both(comparison, [1, -2]);
            }
            generator.push(0);
            match generator.rng.u8(..8) {
                0 => {}
                1..4 => {
                    let test =
                        generator.any(&["1 and", "2 and", "0<", "0=", "3 and 0=", "1 and 0<>", "0> invert"]);
                    generator.say(test)
                }
                4 => {
                    generator.say("0<");
                    generator.flag();
                    let join = generator.any(&["and", "or", "0= and"]);
                    generator.cells(join, -1)
                }
                _ => {
                    generator.push(0);
                    let comparison = generator.any(COMPARISONS);
                    generator.cells(comparison, -1)
                }
            }
        })
    }

    /// Code for the address of eight bytes. Many overlap.
    pub fn address(&mut self) -> String {
        let mut passing = self.scope.buffers.clone();
        passing.extend(self.far_address());
        if self.scope.returns.last() == Some(&Held::StackAddress) {
            passing.push("r@".into());
        }
        if !passing.is_empty() && self.one_in(2) { self.any(&passing) } else { self.lasting_address() }
    }

    /// One in the memory that is compared.
    pub fn lasting_address(&mut self) -> String {
        match self.rng.u8(..12) {
            0 if self.scope.returns.last() == Some(&Held::Address) => "r@".into(),
            0..4 => self.any(&["v0", "v1", "v2", "pointer @"]).into(),
            4 => self.any(&["v0 >second", "v0 >odd", "v1 4 +", "['] x0 >body", "pointer @"]).into(),
            5 => format!("table {} +", self.any(&[0, 1, 4, 8, 16, 24])),
            6 => format!("{} item", self.source()),
            7 => format!("{} 3 and cells table +", self.source()),
            8 => format!("table {} 31 and +", self.source()),
            9 => format!("table {} 7 and cells + cell+", self.source()),
            10 => format!("v0 {} 1 and cells +", self.source()),
            _ => format!("{} 1 and if v2 else table then", self.source()),
        }
    }

    /// Only floats go here, so that the bits of a NaN never become a cell.
    fn float_address(&mut self) -> String {
        if self.rng.bool() {
            "floats0 cell+".into()
        } else {
            format!("{} 3 and cells floats0 +", self.source())
        }
    }

    /// Writes one of some phrases that take a cell.
    pub fn take(&mut self, phrases: &[&str]) {
        self.need([1, 0]);
        let phrase = self.any(phrases);
        self.cells(phrase, -1);
    }

    fn store(&mut self) {
        let address = self.address();
        match self.rng.u8(..12) {
            0 => {
                let address = self.lasting_address();
                self.say(format!("{address} pointer !"))
            }
            1 | 2 => self.take(&["to x0", "to x1", "z +!", "dup 15 and item !"]),
            3 => self.say(format!("{address} dup @ 5 xor swap !")),
            4 => self.take(&[&format!("s>f {address} f!"), &format!("{address} 3 rot fill")]),
            _ => {
                let store = self.any(&["!", "!", "!", "+!", "+!", "c!", "w!", "l!"]);
                self.take(&[&format!("{address} {store}")])
            }
        }
    }

    /// A store between two fetches of a place that it may cover in part.
    fn overlap(&mut self) {
        let base = self.any(&["table", "v0", "x0 7 and cells table +"]);
        let [fetch, store] = [["@", "@", "c@", "w@", "l@"], ["!", "+!", "c!", "w!", "l!"]]
            .map(|words| format!("{base} {} + {}", self.rng.u8(..=9), self.any(&words)));
        let value = self.literal();
        self.cells(format!("{fetch} note {value} {store} {fetch}"), 1);
    }

    fn primitive(&mut self, prim: Prim) {
        let [inputs, outputs] =
            [prim.inputs, prim.outputs].map(|counts| [counts[0].into(), counts[1].into()]);
        self.need(inputs);
        self.effect(prim.name, inputs, outputs);
    }

    fn common_word(&mut self) {
        let name = self.any(&COMMON.split(' ').collect::<Vec<_>>());
        self.primitive(Prim::named(name).unwrap());
    }

    fn any_primitive(&mut self) {
        let prim = self.any(&PURE);
        if (self.uses_floats || !prim.uses_floats()) && (!traps(prim) || self.one_in(3)) {
            self.primitive(prim);
        }
    }

    fn with_operand(&mut self) {
        self.need([1, 0]);
        self.push(0);
        let operators = if self.one_in(4) { COMPARISONS } else { OPERATORS };
        let operator = self.any(operators);
        self.cells(operator, -1);
    }

    fn division(&mut self) {
        self.need([1, 0]);
        let divisor = match self.rng.u8(..8) {
            0 => self.source(),
            1 | 2 => format!("{} 1 or", self.source()),
            3 | 4 => self.any(&[3, 7, 10, 64, -3, -8, 1000, 1_000_000_007]).to_string(),
            _ => self.literal().to_string(),
        };
        let operator = self.any(&["/", "mod", "/mod +", "u/", "umod", "3 swap */", "over swap / drop"]);
        self.say(format!("{divisor} {operator}"));
    }

    /// The left side of a rewrite rule, which chance would rarely write.
    fn rule(&mut self) {
        let sources: [_; 8] = std::array::from_fn(|_| (self.source(), self.literal()));
        for &term in self.any(&RULES).from {
            let source = |index: u8| &sources[usize::from(index) % sources.len()];
            match term {
                Term::Primitive(number) => self.primitive(Prim::from_number(number)),
                Term::Literal(value) => self.cells(value, 1),
                Term::Value(index) => self.cells(&source(index).0, 1),
                Term::Constant(index) => self.cells(source(index).1, 1),
                Term::Bits(_) => unreachable!("no rule matches on bits"),
                Term::Flag(index) => self.cells(format!("{} 3 u<", source(index).0), 1),
            }
        }
    }

    fn float_statement(&mut self) {
        match self.rng.u8(..6) {
            _ if !self.uses_floats => self.common_word(),
            0 | 1 => self.push(1),
            2 => {
                self.need([0, 1]);
                let address = self.float_address();
                self.both(format!("{address} f!"), [0, -1]);
            }
            _ => {
                let name =
                    self.any(&["f+", "f-", "f*", "f/", "fswap", "fover", "frot", "fdup", "f>s", "s>f"]);
                self.primitive(Prim::named(name).unwrap());
            }
        }
    }

    /// Moves items into new locals.
    pub fn declare(&mut self, counts: [usize; 2]) {
        self.need(counts);
        let mut text = String::from("{:");
        for bank in [0, 1] {
            for _ in 0..counts[bank] {
                let name = self.fresh(["a", "r"][bank]);
                text += &format!(" {}{name}", ["", "f: "][bank]);
                self.scope.locals[bank].push(name);
            }
        }
        self.effect(text + " :}", counts, [0, 0]);
    }

    fn local_statement(&mut self) {
        let bank = usize::from(self.uses_floats && self.one_in(3));
        let one = [1 - bank, bank];
        if !self.scope.locals[bank].is_empty() && !self.one_in(4) {
            let name = self.any(&self.scope.locals[bank].clone());
            self.need(one);
            self.effect(format!("to {name}"), one, [0, 0]);
        } else if self.may_have_locals {
            self.declare(one);
        }
    }
}
