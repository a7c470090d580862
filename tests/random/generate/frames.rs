//! Words that reach into their callers' part of the return stack, and CATCH frames.

use super::{Generator, Held, KnownWord, Theme};

pub const REACHING: Theme = Theme {
    one_in: 4,
    prelude: ": exits ( n -- ) begin dup while r> drop 1- repeat drop ;\n\
              : beneath ( n -- addr ) 1+ cells rp@ + ;\n\
              : yield r> r> swap >r >r ;\n\
              : stow r> swap >r >r ;  : unstow r> r> swap >r ;\n",
    statements: &[(3, Generator::stow)],
    definitions: &[Generator::far_exit, Generator::far_cell, Generator::coroutine],
};

pub const EXECUTED: Theme = Theme {
    one_in: 12,
    prelude: "defer to-returns  ' >r is to-returns\n",
    statements: &[(5, Generator::executed_primitives)],
    definitions: &[],
};

pub const REGIONS: Theme = Theme {
    one_in: 2,
    prelude: "",
    statements: &[(6, Generator::try_region), (1, Generator::bundle)],
    definitions: &[],
};

impl Generator {
    /// A word that only the next one may call, since it knows that word's return stack.
    fn inner(&mut self, signature: &KnownWord, prepare: impl FnOnce(&mut Generator)) -> KnownWord {
        let name = self.fresh("inner");
        self.begin_word(signature, name.clone());
        prepare(self);
        self.say(format!(": {name}"));
        self.group(Generator::body);
        self.word.clone()
    }

    /// A word without locals that calls `inner` between two phrases, and then does something more.
    fn wrapper(&mut self, inner: &KnownWord, [before, after]: [&str; 2]) -> KnownWord {
        let name = self.fresh("outer");
        self.say(";\n");
        self.begin_word(inner, name.clone());
        self.may_have_locals = false;
        self.effect(format!(": {name} {before} {} {after}", inner.name), inner.inputs, inner.outputs);
        self.block(inner.outputs);
        self.word.clone()
    }

    fn far_exit(&mut self, signature: &KnownWord) -> KnownWord {
        let cells = self.rng.usize(1..=3);
        let exits = [
            format!("{} exits", cells + 1),
            format!("{} exit", "rdrop ".repeat(cells)),
            format!("rp@ {cells} cells + rp! exit"),
        ];
        let exit = self.any(&exits);
        let mut word = self.inner(signature, |generator| {
            (generator.may_have_locals, generator.scope.far_exit) = (false, Some(exit));
            generator.room += 5;
        });
        self.group(Generator::early_exit);
        // It leaves as many cells at once as these words have.
        word = self.wrapper(&word, [["", ""], ["5 >r", "r> note"]][usize::from(cells == 2)]);
        for _ in (1..cells).filter(|_| cells == 3) {
            word = self.wrapper(&word, ["", ""]);
        }
        self.say(";\n");
        word
    }

    fn far_cell(&mut self, signature: &KnownWord) -> KnownWord {
        let between = self.rng.usize(..=2);
        let mut word = self.inner(signature, |generator| generator.scope.far_cell = Some(between + 1));
        for _ in 0..between {
            word = self.wrapper(&word, ["", ""]);
        }
        let word = self.wrapper(&word, ["trace @ >r", "r> note"]);
        self.say(";\n");
        word
    }

    /// Code for the address of the cell that some caller keeps for this word.
    pub fn far_address(&mut self) -> Option<String> {
        let own: Option<usize> = self.scope.returns.iter().map(|held| held.cells()).sum();
        let depth = self.scope.far_cell? + own?;
        Some(if self.one_in(4) { format!("{depth} beneath") } else { format!("rp@ {depth} cells +") })
    }

    /// The inner word's second half runs when the outer one has ended.
    fn coroutine(&mut self, signature: &KnownWord) -> KnownWord {
        let inner = self.inner(signature, |generator| {
            (generator.may_have_locals, generator.scope.sealed) = (false, true)
        });
        self.say("yield");
        self.block(inner.outputs);
        let word = self.wrapper(&KnownWord { steps: self.word.steps, ..inner }, ["", ""]);
        self.say(";\n");
        word
    }

    fn hold_between(&mut self, opener: &str, closer: &str) {
        self.take(&[opener]);
        let end = self.nearby();
        self.block_with(end, |scope| scope.returns.push(Held::Cell));
        self.cells(closer, 1);
    }

    fn stow(&mut self) {
        let (opener, closer) =
            (self.any(&["stow", ">r"]), self.any(&["unstow", "1 rp@ +! r>", "rp@ @ rdrop"]));
        self.hold_between(opener, closer);
    }

    fn executed_primitives(&mut self) {
        let opener = self.any(&[">r", "to-returns", "['] >r execute"]);
        let closer =
            self.any(&["r>", "['] r> execute", "['] r@ execute rdrop", "['] i execute ['] rdrop execute"]);
        self.hold_between(opener, closer);
    }

    fn bundle(&mut self) {
        let count = self.rng.usize(..=3);
        self.need([count, 0]);
        self.effect(format!("{count} n>r"), [count, 0], [0, 0]);
        self.block_with(self.scope.depths, |scope| {
            scope.sealed = true;
            scope.returns.push(Held::Bundle);
        });
        self.effect("nr> note", [0, 0], [count, 0]);
    }

    /// The region sees only its inputs, since all that it takes is undefined after a THROW.
    fn try_region(&mut self) {
        let inputs = [0, 1].map(|bank| self.available(bank).min(self.rng.usize(..=2)));
        let outputs = [self.rng.usize(..=2), usize::from(self.uses_floats && self.rng.bool())];
        let outer = self.scope.clone();
        self.say("try");
        (self.scope.depths, self.scope.floors, self.scope.sealed) = (inputs, [0, 0], true);
        self.scope.returns.push(Held::CatchFrame);
        self.room += 4;
        self.block(outputs);
        if self.rng.bool() {
            self.flag();
            self.cells("9 and throw", -1);
            self.block(outputs);
        }
        self.scope = outer;
        let recover = super::calls::recovery(inputs, outputs);
        let endings = [
            format!("iferror note {recover}then endtry"),
            format!("iferror more? if 1+ 63 and 1 or throw then note {recover}then endtry"),
            format!("endtry-iferror note {recover}then"),
            format!("0 restore endtry ?dup if note {recover}then"),
        ];
        let ending = self.any(&endings);
        self.effect(ending, inputs, outputs);
    }
}
