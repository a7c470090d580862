//! Items and locals that are reached through their addresses, and words whose actions change.

use super::{Generator, Held, Theme};

pub const OWN_STACK: Theme =
    Theme { one_in: 3, prelude: "", statements: &[(4, Generator::own_stack)], definitions: &[] };

pub const EXPOSED_STACK: Theme = Theme {
    one_in: 6,
    prelude: "variable place\n\
              : mark sp@ place ! ;  : peek place @ @ ;  : poke place @ ! ;  : top sp@ ;  : store ! ;\n",
    statements: &[(4, Generator::exposed_stack), (4, Generator::held_stack_address)],
    definitions: &[],
};

pub const LOCAL_ADDRESSES: Theme =
    Theme { one_in: 2, prelude: "", statements: &[(6, Generator::local_address)], definitions: &[] };

pub const CHANGES: Theme = Theme {
    one_in: 5,
    prelude: ": doubled does> @ 2* ;  : stepping does> 1 over +! @ ;\n\
              10 constant ten  4 fixed four  defer current  ' ten is current\n",
    statements: &[(8, Generator::use_changing_word), (3, Generator::change_word)],
    definitions: &[],
};

pub const CALLBACKS: Theme = Theme {
    one_in: 10,
    prelude: "extern: void *bsearch(void *key, void *base, size_t count, size_t size, void *compare);\n\
              :noname 2drop dup note 3 + 0 ; callback: int looking(void *, void *);\n",
    statements: &[(5, Generator::call_back)],
    definitions: &[],
};

impl Generator {
    fn own_stack(&mut self) {
        self.need([3, usize::from(self.uses_floats)]);
        let (depth, value) = (self.rng.usize(..3), self.literal());
        let phrases = [
            format!("sp@ {depth} cells + @ note"),
            format!("{value} sp@ cell+ {depth} cells + +!"),
            format!("sp@ >r 1+ swap r@ {depth} cells + c@ + {value} r> {depth} cells + w!"),
            "sp@ >r 1 2 3 r> sp!".into(),
            "sp0 @ sp@ - note".into(),
            "fp@ >r 1e f+ r@ f@ fnote 3e r> f!".into(),
        ];
        let phrase = self.any(&phrases[..5 + usize::from(self.uses_floats)]);
        self.say(phrase);
    }

    fn exposed_stack(&mut self) {
        self.need([3, 0]);
        let value = self.literal();
        let phrases = [
            "mark 1+ peek note".into(),
            format!("mark swap {value} poke"),
            "mark 3 0 do i + peek 2* poke loop".into(),
            format!("{value} sp@ 2 cells + store"),
            "top @ note".into(),
            "sp@ dup cell+ 2 cells move".into(),
            "sp@ 9 7 fill".into(),
        ];
        let phrase = self.any(&phrases);
        self.say(phrase);
    }

    /// Any statement may then use the address of the top item.
    fn held_stack_address(&mut self) {
        self.need([1, 0]);
        self.say("sp@ >r");
        self.block_with(self.scope.depths, |scope| {
            (scope.floors, scope.sealed) = (scope.depths, true);
            scope.returns.push(Held::StackAddress);
        });
        self.say("rdrop");
    }

    fn local_address(&mut self) {
        if !self.may_have_locals {
            return;
        }
        let name = self.fresh("b");
        match (self.rng.u8(..4), self.scope.locals[0].last().cloned()) {
            (0, Some(local)) => self.scope.buffers.push(format!("addr {local}")),
            (1, _) => {
                self.say(format!("{{: | {name}[ 16 ] :}} {name}[ 16 erase"));
                self.scope.buffers.extend([format!("{name}["), format!("{name}[ 5 +")]);
            }
            (2, _) => {
                self.need([2, 0]);
                self.cells(format!("[{{: {name} :}}l {name} + ;] dup >r execute r> execute"), -1);
            }
            _ => {
                self.take(&[&format!("{{: w^ {name} :}}")]);
                self.scope.buffers.push(name);
            }
        }
    }

    fn use_changing_word(&mut self) {
        let phrase = self.any(&["current", "current", "['] ten execute", "['] four execute"]);
        self.cells(phrase, 1);
    }

    fn change_word(&mut self) {
        let word = self.any(&["ten", "four"]);
        let change = self.any(&["is current", "make-latest doubled", "make-latest stepping"]);
        self.flag();
        self.cells(format!("if ['] {word} {change} then"), -1);
    }

    /// The callback reads and changes the item beneath the function's arguments.
    fn call_back(&mut self) {
        self.need([1, 0]);
        self.say("0 table 1 8 looking bsearch drop");
    }
}
