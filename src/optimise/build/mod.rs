//! Turns stack IR into the graph, by running it on stacks of values.
//!
//! The items that a path holds as values lie on top of the real stack, whose depth is never
//! needed: a path that lacks an item pops it, and paths that meet with different numbers of items
//! push or pop the difference. So an unknown depth costs only the edge where it arises. The return
//! stack and the locals exist only as values.
//!
//! Needs: a regular word, whose callees have summaries.

mod calls;
mod guess;
mod inline;
mod join;
mod loops;
mod path;
mod thread;
mod unroll;

use super::fold::Folder;
use super::graph::{BlockId, Cursor, Graph, Kind, Origin, Value, Values};
use super::{Pass, Program, Start};
use crate::dictionary::Effect;
use crate::ir::loops::Label;
use crate::ir::{Context, Op, WordId};
use crate::table::{Bank, Flow, Prim};
use join::Odds;
pub use loops::loops_nest;
use path::Path;
use std::ops::Range;

/// One word being translated: the outermost, or an inlined one.
struct Frame<'a> {
    word: WordId,
    ops: &'a [Op],
    context: Context,
    labels: Vec<Label>,
    /// For each label, the paths that wait for it, and its block if it is a loop's head.
    waiting: Vec<Vec<Path>>,
    heads: Vec<Option<loops::Head>>,
    exits: Vec<Path>,
    return_base: usize,
    first_local: usize,
}

struct Builder<'a, 'p> {
    program: &'a mut Program<'p>,
    graph: Graph,
    /// The ways in which the current operation can be reached.
    paths: Vec<Path>,
    origin: Origin,
    /// The effect, if items come and go in homes.
    direct: Option<Effect>,
    /// The banks of the locals of all open frames.
    local_banks: Vec<Bank>,
    inliner: inline::Inliner,
    /// What loop parameters held on entry, for guessing.
    entered_with: foldhash::HashMap<Value, Value>,
    loop_depth: u32,
    newest: WordId,
    prologue: Vec<Op>,
}

pub struct Built {
    pub graph: Graph,
    /// The newest word that it depends on.
    pub newest: WordId,
    /// What must run before the graph's code.
    pub prologue: Vec<Op>,
}

pub fn build(program: &mut Program, word: WordId, ops: &[Op], start: Start) -> Built {
    let summary = program.summaries.known(word);
    let mut builder = Builder {
        program,
        graph: Graph::default(),
        paths: vec![Path { share: 1.0, ..Path::default() }],
        origin: Origin { position: ops[0].position, context: Context::default() },
        direct: summary.direct().filter(|_| start == Start::Direct),
        local_banks: Vec::new(),
        inliner: inline::Inliner::new(word),
        entered_with: Default::default(),
        loop_depth: 0,
        newest: word,
        prologue: Vec::new(),
    };
    builder.graph.add_block(false);
    for bank in [Bank::Data, Bank::Float] {
        let count = builder.direct.map_or(0, |effect| effect.inputs[bank as usize]);
        builder.paths[0].items[bank as usize]
            .extend((0..count).map(|_| builder.graph.add_parameter(BlockId::ENTRY, bank)));
    }
    let mut frame = builder.open_frame(word, ops, Context::default());
    match start {
        Start::Loop(label) => builder.enter_running_loop(&mut frame, label),
        _ => builder.translate(&mut frame, 0..ops.len()),
    }
    frame.exits.into_iter().for_each(|path| builder.leave(path));
    Built { graph: builder.graph, newest: builder.newest, prologue: builder.prologue }
}

impl Builder<'_, '_> {
    fn has(&self, pass: Pass) -> bool {
        self.program.passes.has(pass)
    }

    fn at(&self, path: &Path) -> Cursor {
        Cursor { block: path.block, origin: self.origin }
    }

    fn folder(&mut self, path: &Path) -> Folder<'_> {
        let (at, enabled) = (self.at(path), self.has(Pass::Fold));
        Folder::new(&mut self.graph, at, enabled)
    }

    fn open_frame<'a>(&mut self, word: WordId, ops: &'a [Op], context: Context) -> Frame<'a> {
        let mut labels = Vec::new();
        crate::ir::loops::find(ops, 0, &mut labels);
        let first_local = self.local_banks.len();
        if let Some(frame) = ops.first().filter(|op| op.prim == Prim::LOCALS) {
            self.local_banks.resize(first_local + frame.argument as usize / 8, Bank::Data);
            for op in
                ops.iter().filter(|op| matches!(op.prim, Prim::FLOAT_LOCAL_FETCH | Prim::FLOAT_LOCAL_STORE))
            {
                self.local_banks[first_local + op.argument as usize / 8] = Bank::Float;
            }
            let unset: Values =
                self.local_banks[first_local..].iter().map(|&bank| self.graph.constant(bank, 0)).collect();
            self.paths.iter_mut().for_each(|path| path.locals.extend_from_slice(&unset));
        }
        let (waiting, heads) = (labels.iter().map(|_| Vec::new()).collect(), vec![None; labels.len()]);
        let return_base = self.paths.first().map_or(0, |path| path.returns.len());
        Frame { word, ops, context, labels, waiting, heads, exits: Vec::new(), return_base, first_local }
    }

    fn translate(&mut self, frame: &mut Frame, range: Range<usize>) {
        let mut index = range.start;
        while index < range.end {
            let op = frame.ops[index];
            self.origin = Origin { position: op.position, context: frame.context };
            if op.prim == Prim::LABEL {
                index = self.label(frame, index);
                continue;
            }
            if self.paths.len() > 1 && !self.keeps_paths_apart(&frame.ops[index..]) {
                self.join();
            }
            // A Rust word that is bound to throw should leave the stack as unoptimised code would.
            if op.prim == Prim::HOST && frame.ops.get(index + 2).is_some_and(|next| next.prim == Prim::THROW)
            {
                self.each_path(Builder::flush);
            }
            op.spell_out(|each| self.operation(frame, each, index));
            self.inliner.note_progress(&op);
            index += 1;
        }
    }

    fn each_path(&mut self, mut action: impl FnMut(&mut Self, &mut Path)) {
        let mut paths = std::mem::take(&mut self.paths);
        paths.iter_mut().for_each(|path| action(self, path));
        self.paths = paths;
    }

    fn operation(&mut self, frame: &mut Frame, op: Op, index: usize) {
        match (op.prim, op.prim.traits.flow) {
            _ if self.paths.is_empty() => {}
            (Prim::CALL | Prim::HOST | Prim::EXECUTE, _) => self.call(op),
            (Prim::EXIT, _) => {
                self.paths.iter_mut().for_each(|path| path.locals.truncate(frame.first_local));
                frame.exits.append(&mut self.paths);
            }
            (Prim::THROW, _) => std::mem::take(&mut self.paths).into_iter().for_each(|path| self.throw(path)),
            (_, Flow::Jump) => std::mem::take(&mut self.paths)
                .into_iter()
                .for_each(|path| self.go_to(frame, op.argument as usize, path)),
            (_, flow @ (Flow::JumpIfZero | Flow::JumpIfNonzero)) => {
                let taken = self
                    .program
                    .profile
                    .chance(self.program.memory, frame.word, index)
                    .filter(|_| self.has(Pass::Profile));
                let odds = Odds {
                    nonzero: taken.map(|taken| if flow == Flow::JumpIfZero { 1.0 - taken } else { taken }),
                    falls_to_zero: flow == Flow::JumpIfNonzero,
                };
                for mut path in std::mem::take(&mut self.paths) {
                    let flag = self.pop(&mut path, Bank::Data);
                    let [nonzero, zero] = self.branch(path, flag, odds);
                    let (taken, fallen) =
                        if flow == Flow::JumpIfZero { (zero, nonzero) } else { (nonzero, zero) };
                    taken.into_iter().for_each(|path| self.go_to(frame, op.argument as usize, path));
                    self.paths.extend(fallen);
                }
            }
            _ => self.each_path(|builder, path| builder.straight(path, op, frame.first_local)),
        }
    }

    /// An operation that neither branches nor calls.
    fn straight(&mut self, path: &mut Path, Op { prim, argument, .. }: Op, first_local: usize) {
        let local = || first_local + argument as usize / 8;
        let operands = self.take(path, prim.inputs);
        if prim.traits.traps {
            self.give_back_borrowed(path);
        }
        let results: Values = match (prim, prim.shuffle) {
            (_, Some(sources)) => sources.iter().map(|&source| operands[usize::from(source)]).collect(),
            (Prim::LIT, _) => [self.graph.number(argument)][..].into(),
            (Prim::FLOAT_LIT, _) => [self.graph.constant(Bank::Float, argument)][..].into(),
            (Prim::LOCALS, _) => Values::new(),
            (Prim::LOCAL_FETCH | Prim::FLOAT_LOCAL_FETCH, _) => [path.locals[local()]][..].into(),
            (Prim::LOCAL_STORE | Prim::FLOAT_LOCAL_STORE, _) => {
                path.locals[local()] = operands[0];
                Values::new()
            }
            (Prim::PICK | Prim::FLOAT_PICK, _) => self.pick(path, prim, operands),
            _ => self.folder(path).apply(prim, operands),
        };
        self.give(path, &results, prim.outputs);
    }

    fn pick(&mut self, path: &mut Path, prim: Prim, operands: Values) -> Values {
        let bank = if prim == Prim::PICK { Bank::Data } else { Bank::Float };
        if let Some(depth) =
            self.graph.as_constant(operands[0]).filter(|depth| (0..path::MOST_HELD as i64).contains(depth))
        {
            self.hold_at_least(path, bank, depth as usize + 1);
            return path.items[bank as usize].iter().rev().skip(depth as usize).take(1).copied().collect();
        }
        self.flush(path);
        let node =
            self.graph.append(self.at(path), Kind::Op(prim, 0), operands, [prim.outputs[0], prim.outputs[1]]);
        self.graph.results(node).collect()
    }

    /// Items beneath the code are undefined after a THROW, but programs look at them all the same.
    fn throw(&mut self, mut path: Path) {
        let code = self.take(&mut path, Prim::THROW.inputs);
        self.flush(&mut path);
        self.graph.close(self.at(&path), (Prim::THROW, 0), code, &[]);
    }

    fn leave(&mut self, mut path: Path) {
        let (prim, results) = match self.direct {
            Some(Effect { outputs: [cells, floats], .. }) => {
                (Prim::RETURN, self.take(&mut path, [cells, floats, 0]))
            }
            None => (Prim::EXIT, Values::new()),
        };
        self.flush(&mut path);
        self.graph.close(self.at(&path), (prim, 0), results, &[]);
    }
}
