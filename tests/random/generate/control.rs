//! Control structures, the return stack, and stretches of unknown depth.

use super::{Choice, Generator, Heights, Held};

pub const STATEMENTS: &[Choice] = &[
    (6, Generator::if_else),
    (2, Generator::question_dup),
    (3, Generator::case),
    (6, Generator::counted_loop),
    (3, Generator::begin_loop),
    (1, Generator::jump_into_loop),
    (3, Generator::early_exit),
    (6, Generator::leave),
    (1, Generator::throw),
    (4, Generator::hold),
    (2, Generator::look_at_stack),
    (2, Generator::varying_depth),
    (2, Generator::crowd),
];

impl Generator {
    fn branch(&mut self, word: &str) {
        self.flag();
        self.cells(word, -1);
    }

    fn if_else(&mut self) {
        self.branch("if");
        let start = self.scope.depths;
        if self.rng.bool() {
            self.block(start);
        } else {
            let end = self.nearby();
            self.block(end);
            self.say("else");
            self.scope.depths = start;
            self.block(end);
        }
        self.say("then");
    }

    fn question_dup(&mut self) {
        self.flag();
        let (nonzero, negated) = (self.scope.depths, self.rng.bool());
        let zero = [nonzero[0] - 1, nonzero[1]];
        let end = self.nearby();
        let opener = if negated { "?dup 0= if" } else { self.any(&["?dup if", "?dup if", "?dup 0<> if"]) };
        let starts = if negated { [zero, nonzero] } else { [nonzero, zero] };
        for (word, start) in [opener, "else"].into_iter().zip(starts) {
            self.say(word);
            self.scope.depths = start;
            self.block(end);
        }
        self.say("then");
    }

    fn case(&mut self) {
        let (start, end) = (self.scope.depths, self.nearby());
        self.push(0);
        let (first, dense) = (self.any(&[0, 0, 1, -3, 65, i64::MAX - 4, 1 << 31]), !self.one_in(3));
        self.say(if dense { format!("7 and {first} + case") } else { "case".into() });
        for index in 0..self.rng.i64(1..=9) {
            let stray = !dense || self.one_in(8);
            let key =
                if stray { self.literal() } else { first.wrapping_add(index + self.any(&[0, 0, 0, 1])) };
            self.group(|generator| {
                generator.say(format!("{key} of"));
                generator.scope.depths = start;
                if generator.one_in(3) {
                    generator.block(end);
                } else {
                    generator.say(format!("{index} note"));
                    generator.settle(end);
                }
                generator.say("endof");
            });
        }
        self.scope.depths = [start[0] + 1, start[1]];
        if self.one_in(8) {
            self.say("1 2 99 throw");
        } else {
            self.block([end[0] + 1, end[1]]);
        }
        self.say("endcase");
        self.scope.depths = end;
    }

    fn counted_loop(&mut self) {
        let (start, count) = (if self.one_in(3) { self.literal() } else { 0 }, self.rng.i64(1..=6));
        let stride = self.any(&[1, 2, 3, 8, 1 << 33, 1 << 60]);
        let span = |sign: i64| start.wrapping_add(sign * (count * stride - count % 2 * (stride / 2)));
        let [opener, closer]: [String; 2] = match self.rng.u8(..9) {
            0..3 => [format!("{} {start} do", start.wrapping_add(count)), "loop".into()],
            3 => [format!("{} {start} do", span(1)), format!("{stride} +loop")],
            4 => [format!("{} {start} do", span(-1)), format!("-{stride} +loop")],
            _ => {
                self.push(0);
                self.scope.depths[0] -= 1;
                let forms = [
                    ["7 and 0 ?do", "loop"],
                    ["3 and 1+ 0 do", "loop"],
                    ["dup 3 and bounds ?do", "loop"],
                    ["7 and 0 swap do", "-1 +loop"],
                    ["15 and 0 ?do", "v0 @ 3 and 2 + +loop"],
                    ["7 and negate 2 ?do", "i 1 and -3 + +loop"],
                    ["dup 5 + swap do", "2 +loop"],
                ];
                self.any(&forms).map(String::from)
            }
        };
        self.say(opener);
        let depths = self.scope.depths;
        self.block_with(depths, |scope| {
            scope.returns.push(Held::Loop(depths));
            scope.repeats *= 5;
        });
        self.say(closer);
    }

    fn loop_body(&mut self, depths: Heights) {
        self.block_with(depths, |scope| scope.repeats *= 4);
    }

    fn begin_loop(&mut self) {
        let depths = self.scope.depths;
        match self.rng.u8(..4) {
            0 => {
                self.push(0);
                let form = self.any(&[
                    ["3 and begin dup while", "1- repeat drop"],
                    ["3 and begin", "1- dup 0< until drop"],
                ]);
                self.say(form[0]);
                self.block_with(self.scope.depths, |scope| {
                    (scope.floors[0], scope.repeats) = (scope.depths[0], scope.repeats * 4)
                });
                self.cells(form[1], -1);
            }
            1 => {
                self.say("begin");
                self.loop_body(depths);
                self.branch("more? 0= or until");
            }
            _ => {
                let (middle, twice) = (self.nearby(), self.rng.bool());
                self.say("begin");
                self.loop_body(middle);
                self.say("more? while");
                if twice {
                    self.branch("while");
                }
                self.loop_body(depths);
                self.say("repeat");
                self.scope.depths = middle;
                if twice {
                    self.block(middle);
                    self.say("then");
                }
            }
        }
    }

    fn jump_into_loop(&mut self) {
        if self.one_in(3) {
            self.say("ahead")
        } else {
            self.branch("if")
        }
        self.say("begin");
        self.loop_body(self.scope.depths);
        self.say("[ 1 cs-roll ] then");
        self.loop_body(self.scope.depths);
        self.say("more? 0= until");
    }

    /// Under a condition, reaches `depths` and leaves by the code that `write` gives.
    fn escape(&mut self, depths: Heights, write: impl FnOnce(&mut Generator)) {
        if self.scope.sealed {
            return;
        }
        self.branch("if");
        let outer = self.scope.clone();
        self.scope.floors = [0, 0];
        self.settle(depths);
        write(self);
        self.scope = outer;
        self.say("then");
    }

    pub fn early_exit(&mut self) {
        self.escape(self.word.outputs, |generator| {
            while let Some(held) = generator.scope.returns.pop() {
                generator.say(if matches!(held, Held::Loop(_)) { "unloop" } else { "rdrop" });
            }
            let by_return_address = !generator.may_have_locals && generator.one_in(4);
            let near = if by_return_address { "true bail exit" } else { "exit" };
            generator.say(generator.scope.far_exit.clone().unwrap_or(near.into()));
        });
    }

    fn leave(&mut self) {
        if let Some(&Held::Loop(depths)) = self.scope.returns.last() {
            self.escape(depths, |generator| generator.say("leave"));
        }
    }

    fn throw(&mut self) {
        let phrase = self.any(&["0= 7 and throw", "3 and 0= if 42 throw then", "7 and 0= if abort then"]);
        self.take(&[phrase]);
    }

    fn hold(&mut self) {
        let (held, closer, change): (&[Held], _, _) = match self.rng.u8(..5) {
            0 => {
                let address = self.lasting_address();
                self.say(format!("{address} >r"));
                (&[Held::Address], "r> @", 1)
            }
            1 => {
                self.need([2, 0]);
                self.cells("2>r", -2);
                (&[Held::Cell; 2], self.any(&["2r>", "r> r>", "2r@ 2rdrop"]), 2)
            }
            _ => {
                self.take(&[">r"]);
                (&[Held::Cell], "r>", 1)
            }
        };
        let end = self.nearby();
        self.block_with(end, |scope| scope.returns.extend(held));
        self.cells(closer, change);
    }

    /// `main` keeps four cells beneath everything, so these may reach into callers' items.
    fn look_at_stack(&mut self) {
        self.need([4, 0]);
        match self.rng.u8(..4) {
            0 => self.cells("depth", 1),
            1 => self.take(&["3 and pick note", "7 and depth 2 - min pick note", "sp@ cell+ @ + note"]),
            2 => self.say("2 roll"),
            _ => self.take(&["1 and 1+ roll", "3 and 2 min roll", "1 1+ pick xor note"]),
        }
    }

    fn varying_depth(&mut self) {
        self.need([1, 0]);
        self.push(0);
        let [opener, closer] = self.any(&[
            ["3 and dup >r 0 ?do i 3 * loop", "r> 0 ?do + loop"],
            ["depth 1- >r 1 and if 1 2 3 else 4 then", "begin depth r@ > while note repeat rdrop"],
            ["3 and dup >r ?dup", "r> if + then note"],
            ["1 and dup >r if dup then", "r> if xor then"],
        ]);
        self.cells(opener, -1);
        self.block_with(self.scope.depths, |scope| {
            (scope.floors, scope.sealed) = (scope.depths, true);
            scope.returns.push(Held::Cell);
        });
        self.say(closer);
    }

    /// Keeps more values alive than there are registers.
    fn crowd(&mut self) {
        let depths = self.scope.depths;
        let counts = [self.rng.usize(5..=14), if self.uses_floats { self.rng.usize(..=14) } else { 0 }];
        for (bank, count) in counts.into_iter().enumerate() {
            for index in 1..=count {
                self.push(bank);
                self.say(if bank == 0 {
                    format!("trace @ {index} * xor")
                } else {
                    format!("x0 {index} + s>f f+")
                });
            }
        }
        let locals = self.scope.locals.clone();
        let in_locals = self.may_have_locals && self.rng.bool();
        if in_locals {
            self.declare(counts);
        }
        self.room += 6;
        self.group(Generator::counted_loop);
        self.group(Generator::call);
        self.aside();
        for bank in (0..2).filter(|_| in_locals) {
            for name in self.scope.locals[bank].split_off(locals[bank].len()) {
                self.effect(name, [0, 0], [1 - bank, bank]);
            }
        }
        self.settle(depths);
    }
}
