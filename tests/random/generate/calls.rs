//! Definitions, and the ways to call them.

use super::{Choice, Generator, Heights, KnownWord, MOST_STEPS, Surroundings};

pub const STATEMENTS: &[Choice] = &[
    (8, Generator::call),
    (8, Generator::call),
    (2, Generator::catch),
    (2, Generator::retarget),
    (1, Generator::recurse_on_fuel),
];

/// After a THROW the inputs are undefined, so they are replaced unread.
pub fn recovery(inputs: Heights, outputs: Heights) -> String {
    let each = |[cells, floats]: Heights, words: [&str; 2]| words[0].repeat(cells) + &words[1].repeat(floats);
    each(inputs, ["drop ", "fdrop "]) + &each(outputs, ["7 ", "2e "])
}

impl Generator {
    fn signature(&mut self) -> KnownWord {
        let mut depths = || {
            let most = if self.one_in(12) { 11 } else { 3 };
            [
                self.rng.usize(..=most),
                if self.uses_floats && self.rng.bool() { self.rng.usize(..=most) } else { 0 },
            ]
        };
        KnownWord { inputs: depths(), outputs: depths(), ..KnownWord::default() }
    }

    pub fn begin_word(&mut self, signature: &KnownWord, name: String) {
        self.word = KnownWord { name, ..signature.clone() };
        self.scope = Surroundings { depths: signature.inputs, repeats: 1, ..Surroundings::default() };
        self.may_have_locals = self.rng.u8(..5) < 2;
        self.room = self.any(&[2, 5, 10, 25]);
    }

    pub fn body(&mut self) {
        if self.may_have_locals && self.rng.bool() {
            self.declare(self.scope.depths);
        }
        self.statements(10);
        self.settle(self.word.outputs);
    }

    fn colon(&mut self, signature: &KnownWord) -> KnownWord {
        let name = self.fresh("w");
        self.begin_word(signature, name.clone());
        self.group(|generator| {
            generator.say(format!(": {name}"));
            generator.group(Generator::body);
            generator.say(";\n");
        });
        self.word.clone()
    }

    pub fn definitions(&mut self) {
        let signature = self.signature();
        let callee = match self.rng.u8(..10) {
            0 => self.child(&signature),
            1 => self.deferred(&signature),
            2 => self.recursive(signature),
            3..7 if !self.special_definitions.is_empty() => {
                let define = self.any(&self.special_definitions.clone());
                define(self, &signature)
            }
            _ => self.colon(&signature),
        };
        self.callees.push(callee);
    }

    fn child(&mut self, signature: &KnownWord) -> KnownWord {
        let (name, content) = (self.fresh("child"), self.literal());
        self.begin_word(signature, name.clone());
        let fetch = self.any(&["@", "1 over +! @"]);
        self.cells(format!(": make-{name} create , does> {fetch}"), 1);
        self.group(Generator::body);
        self.say(format!("; {content} make-{name} {name}\n"));
        self.word.clone()
    }

    fn deferred(&mut self, signature: &KnownWord) -> KnownWord {
        let name = self.fresh("d");
        let targets: Vec<_> = (0..self.rng.usize(2..=3)).map(|_| self.colon(signature)).collect();
        self.say(format!("defer {name}  ' {} is {name}\n", targets[0].name));
        let steps = targets.iter().map(|target| target.steps).max().unwrap();
        KnownWord {
            name,
            steps,
            targets: targets.into_iter().map(|target| target.name).collect(),
            ..signature.clone()
        }
    }

    /// A word whose top input counts down to the end of its recursion.
    fn recursive(&mut self, mut signature: KnownWord) -> KnownWord {
        let (name, rest, outputs) = (self.fresh("rec"), signature.inputs, signature.outputs);
        (signature.inputs[0], signature.guard) = (rest[0] + 1, "3 and");
        self.begin_word(&signature, name.clone());
        self.cells(format!(": {name} dup 1 < if drop"), -1);
        self.block(outputs);
        self.say("exit then 1- >r");
        self.scope.depths = rest;
        self.scope.repeats = 6;
        let twice = self.one_in(3);
        for counter in ["r@ recurse", "r> recurse"].into_iter().skip(usize::from(!twice)) {
            self.block_with(rest, |scope| scope.returns.push(super::Held::Cell));
            self.effect(counter, rest, outputs);
        }
        if self.rng.bool() {
            self.block(outputs);
        }
        self.say(";\n");
        self.word.clone()
    }

    fn recurse_on_fuel(&mut self) {
        let (depths, word) = (self.scope.depths, self.word.clone());
        // After DOES> the recursion would need an address, and the others rely on who calls them.
        if ["child", "inner", "outer"].iter().any(|kind| word.name.starts_with(kind)) {
            return;
        }
        self.say("more? if");
        self.arguments(&word);
        self.effect("recurse", word.inputs, word.outputs);
        self.settle(depths);
        self.say("then");
    }

    fn arguments(&mut self, callee: &KnownWord) {
        self.need(callee.inputs);
        if !callee.guard.is_empty() {
            self.say(callee.guard);
        }
    }

    /// An earlier word that fits the budget, with its inputs on the stacks.
    fn prepare_call(&mut self) -> Option<KnownWord> {
        let index = self.rng.choice(0..self.callees.len())?;
        let callee = self.callees[index].clone();
        let steps = self.word.steps + callee.steps * self.scope.repeats;
        (steps < MOST_STEPS).then(|| {
            self.word.steps = steps;
            self.arguments(&callee);
            callee
        })
    }

    pub fn call(&mut self) {
        let Some(KnownWord { name, inputs, outputs, targets, .. }) = self.prepare_call() else { return };
        let text = match (self.rng.u8(..8), &targets[..]) {
            (0, _) => format!("['] {name} execute"),
            (1, [first, .., last]) => format!("v1 @ 1 and if ['] {first} else ['] {last} then execute"),
            (3, [first, .., last]) => {
                let picked = format!("trace @ 2 and if ['] {first} else ['] {last} then");
                if self.may_have_locals {
                    format!("{picked} [n:l execute ;] run")
                } else {
                    format!("{picked} run")
                }
            }
            (4, _) => format!("['] {name} run"),
            (2, [_, ..]) => format!("action-of {name} execute"),
            _ => name,
        };
        self.effect(text, inputs, outputs);
    }

    fn catch(&mut self) {
        if let Some(callee) = self.prepare_call() {
            self.catching(&callee);
        }
    }

    fn catching(&mut self, KnownWord { name, inputs, outputs, .. }: &KnownWord) {
        let recover = recovery(*inputs, *outputs);
        self.effect(format!("['] {name} catch ?dup if note {recover}then"), *inputs, *outputs);
    }

    fn retarget(&mut self) {
        let deferred: Vec<_> =
            self.callees.iter().filter(|callee| !callee.targets.is_empty()).cloned().collect();
        if let Some(KnownWord { name, targets, .. }) = self.rng.choice(deferred) {
            let target = self.any(&targets);
            self.say(format!("['] {target} is {name}"));
        }
    }

    /// Calls the newest words several times, so that they grow hot on the way.
    pub fn main(&mut self) {
        self.begin_word(&KnownWord::default(), "main".into());
        self.cells(": main 11 22 33 44", 4);
        self.scope.floors = self.scope.depths;
        for callee in self.callees.clone().iter().rev().take(4) {
            self.group(|generator| {
                let most = generator.any(&[5, 5, 20]);
                let (count, value) = (generator.rng.u8(1..=most), generator.literal());
                generator.say(format!("\n  {count} 0 do 6 fuel ! {value} v{} +!", count % 3));
                generator.arguments(callee);
                generator.catching(callee);
                generator.settle(generator.scope.floors);
                generator.retarget();
                generator.say("loop");
            });
        }
        self.say(";\n");
    }
}
