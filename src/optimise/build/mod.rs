//! Turns stack IR into the graph, by running it on stacks of values.
//!
//! The items that a path holds as values lie on top of the real stack, whose depth is never
//! needed: a path that lacks an item pops it, and paths that meet with different numbers of items
//! push or pop the difference. So an unknown depth costs only the edge where it arises. The return
//! stack and most locals exist only as values.
//!
//! Needs: a regular word, whose callees have summaries.

mod calls;
mod guess;
mod inline;
mod join;
mod locals;
mod loops;
mod memory;
mod path;
mod regions;
mod takeover;
mod thread;
mod unroll;

use super::fold::Folder;
use super::graph::{BlockId, Cursor, Graph, Kind, Origin, Value, Values};
use super::summary::sees_whole_stack;
use super::trace::Trace;
use super::{ExecuteSite, Pass, Program, Start};
use crate::dictionary::Effect;
use crate::ir::loops::Label;
use crate::ir::{Context, Op, WordId};
use crate::table::{Access, Bank, Callee, OpFlow, Prim, Role};
use join::Odds;
use locals::LocalValues;
use path::Path;
use std::cell::OnceCell;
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
    /// The cells of the return stack, and the regions, that its callers have.
    return_base: usize,
    region_base: usize,
    locals: LocalValues,
    looks_at_stack: bool,
    trace: OnceCell<Trace>,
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

pub fn build(program: &mut Program, word: WordId, ops: &[Op], start: Start) -> Option<Built> {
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
        Start::Loop(label) => builder.enter_running_loop(&mut frame, label)?,
        _ => builder.translate(&mut frame, 0..ops.len()),
    }
    frame.exits.into_iter().for_each(|path| builder.leave(path));
    Some(Built { graph: builder.graph, newest: builder.newest, prologue: builder.prologue })
}

impl Builder<'_, '_> {
    fn has(&self, pass: Pass) -> bool {
        self.program.passes.has(pass)
    }

    fn at(&self, path: &Path) -> Cursor {
        Cursor { block: path.block, origin: self.origin }
    }

    fn folder(&mut self, path: &Path) -> Folder<'_, '_> {
        let (at, enabled) = (self.at(path), self.has(Pass::Fold));
        Folder::new(&mut self.graph, at, enabled)
    }

    /// Appends a primitive as it is, and gives its results.
    fn append(&mut self, path: &Path, prim: Prim, argument: i64, operands: Values) -> Values {
        let results = [prim.outputs[0], prim.outputs[1]];
        let node = self.graph.append(self.at(path), Kind::Op(prim, argument), operands, results);
        self.graph.results(node).collect()
    }

    fn open_frame<'a>(&mut self, word: WordId, ops: &'a [Op], context: Context) -> Frame<'a> {
        let mut labels = Vec::new();
        crate::ir::loops::find(ops, 0, &mut labels);
        let locals = LocalValues::of(ops, self.local_banks.len());
        self.local_banks.extend(locals.banks());
        let unset: Values = locals.banks().map(|bank| self.graph.constant(bank, 0)).collect();
        self.paths.iter_mut().for_each(|path| path.locals.extend_from_slice(&unset));
        let (return_base, region_base) =
            self.paths.first().map_or((0, 0), |path| (path.returns.len(), path.regions));
        Frame {
            word,
            ops,
            context,
            waiting: labels.iter().map(|_| Vec::new()).collect(),
            heads: vec![None; labels.len()],
            labels,
            exits: Vec::new(),
            return_base,
            region_base,
            locals,
            looks_at_stack: self.program.summaries.known(word).looks_at_stack,
            trace: OnceCell::new(),
        }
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
            if op.prim.traits.role == Role::Calls(Callee::Host)
                && frame.ops.get(index + 2).is_some_and(|next| next.prim.traits.role == Role::Throws)
            {
                self.each_path(Builder::flush);
            }
            // Naming a DOES> child compiles the two together.
            if let [.., body, call] = frame.ops[..=index]
                && (body.prim, call.prim, body.position) == (Prim::LIT, Prim::CALL, call.position)
            {
                self.graph.child_bodies.insert(body.argument);
            }
            let op = self.as_zero_test(&frame.ops[index..]).unwrap_or(op);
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
        let traits = op.prim.traits;
        match (traits.role, traits.flow) {
            _ if self.paths.is_empty() => {}
            (Role::Calls(callee), _) => {
                self.call(op, callee, ExecuteSite { word: frame.word, at: index as u32 })
            }
            (Role::Returns, _) => {
                self.paths.iter_mut().for_each(|path| path.locals.truncate(frame.locals.first));
                frame.exits.append(&mut self.paths);
            }
            (Role::Throws, _) => {
                std::mem::take(&mut self.paths).into_iter().for_each(|path| self.throw(path))
            }
            (_, OpFlow::Jump) => {
                for path in std::mem::take(&mut self.paths) {
                    self.go_to(frame, op.argument as usize, path);
                }
            }
            (_, OpFlow::JumpIfZero | OpFlow::JumpIfNonzero) => self.conditional(frame, op, index),
            _ if traits.access != Access::None => {
                self.join();
                self.paths.pop().into_iter().for_each(|path| self.access(path, frame, op.prim));
            }
            _ => self.each_path(|builder, path| match op.prim {
                Prim::TRY => builder.name_landing(path, frame, op.argument as usize),
                Prim::LINK => builder.link_here(path),
                Prim::UNLINK => builder.unlink(path),
                _ => builder.straight(path, frame, op),
            }),
        }
    }

    fn conditional(&mut self, frame: &mut Frame, op: Op, index: usize) {
        let jumps_on_zero = op.prim.traits.flow == OpFlow::JumpIfZero;
        let taken = self.program.profile.chance(self.program.memory, frame.word, index);
        let taken = taken.filter(|_| self.has(Pass::Profile));
        let nonzero = taken.map(|taken| if jumps_on_zero { 1.0 - taken } else { taken });
        let odds = Odds { nonzero, falls_to_zero: !jumps_on_zero };
        for mut path in std::mem::take(&mut self.paths) {
            let flag = self.pop(&mut path, Bank::Data);
            let [nonzero, zero] = self.branch(path, flag, odds);
            let (taken, fallen) = if jumps_on_zero { (zero, nonzero) } else { (nonzero, zero) };
            taken.into_iter().for_each(|path| self.go_to(frame, op.argument as usize, path));
            self.paths.extend(fallen);
        }
    }

    /// An operation that neither branches nor calls, and has no address.
    fn straight(&mut self, path: &mut Path, frame: &Frame, op: Op) {
        let prim = op.prim;
        let operands = self.take(path, prim.inputs);
        if prim.traits.traps {
            self.give_back_borrowed(path);
        }
        let results: Values = match (prim.traits.role, prim.shuffle) {
            (_, Some(sources)) => sources.iter().map(|&source| operands[usize::from(source)]).collect(),
            (Role::Literal, _) => {
                let bank = if prim.uses_floats() { Bank::Float } else { Bank::Data };
                [self.graph.constant(bank, op.argument)][..].into()
            }
            (Role::Fetches(_) | Role::Stores(_) | Role::Addresses(_) | Role::Grows(_), _) => {
                self.local(path, frame, op, operands)
            }
            (Role::Indexes, _) => self.index(path, prim, operands),
            _ if sees_whole_stack(prim) => {
                self.flush(path);
                self.append(path, prim, op.argument, operands)
            }
            _ => self.folder(path).apply(prim, operands),
        };
        self.give(path, &results, prim.outputs);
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
