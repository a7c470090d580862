//! Labels, and the control-flow stack, whose items take one cell each on the data stack.

use super::System;
use super::scopes::{Local, Scope};
use crate::ir::{Entry, Op, WordId};
use crate::runtime::{Outcome, Throw};
use crate::table::{OpFlow, Prim};
use smallvec::SmallVec;

/// The kinds of item on the control-flow stack.
#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    /// A forward branch that waits for its label.
    Origin,
    /// A label that waits for a branch back.
    Destination,
    /// The start of a counted loop; the label after it is its exit.
    Loop,
    /// A CASE; its label is the end.
    Case,
}

/// Sets items apart from ordinary numbers.
const TAG: i64 = 0x7C5 << 52;
/// Enough for all the labels that open definitions may have.
const LABEL_BITS: u32 = 26;

#[derive(Clone, Copy, Default)]
struct OpenLabel {
    placed: bool,
    /// The locals that every branch to it so far can see.
    scope: Option<Scope>,
    /// At the start of a counted loop: the local that holds the step of its LOOP, if that is not one.
    stride: Option<Local>,
}

pub(super) struct Labels {
    word: WordId,
    all: SmallVec<[OpenLabel; 8]>,
    /// The exits of the counted loops that are open.
    loop_exits: Vec<usize>,
    unreachable: bool,
}

impl Labels {
    pub fn new(word: WordId) -> Labels {
        Labels { word, all: SmallVec::new(), loop_exits: Vec::new(), unreachable: false }
    }

    #[inline]
    pub fn note(&mut self, prim: Prim) {
        self.unreachable |= matches!(prim.traits.flow, OpFlow::Jump | OpFlow::Leave);
    }

    fn item(&self, kind: Control, label: usize) -> i64 {
        TAG | (kind as i64) << 50 | i64::from(self.word.0) << LABEL_BITS | label as i64
    }

    /// The kind and label of an item of this definition.
    fn decode(&self, item: i64) -> Option<(Control, usize)> {
        let label = (item & ((1 << LABEL_BITS) - 1)) as usize;
        let kinds = [Control::Origin, Control::Destination, Control::Loop, Control::Case];
        kinds
            .into_iter()
            .find(|&kind| self.item(kind, label) == item && label < self.all.len())
            .map(|kind| (kind, label))
    }
}

impl Control {
    fn opener(self) -> &'static str {
        match self {
            Control::Origin => "IF, ELSE, WHILE or OF",
            Control::Destination => "BEGIN",
            Control::Loop => "DO",
            Control::Case => "CASE",
        }
    }
}

impl System {
    pub fn new_label(&mut self) -> Outcome<usize> {
        self.charge(size_of::<OpenLabel>())?;
        let labels = &mut self.definition()?.labels.all;
        if labels.try_reserve(1).is_err() {
            return Err(self.out_of_memory());
        }
        labels.push(OpenLabel::default());
        Ok(labels.len() - 1)
    }

    /// Only the locals that every way to a label has defined are visible after it.
    pub fn place_label(&mut self, label: usize) -> Outcome {
        let definition = self.definition()?;
        let OpenLabel { placed, scope, .. } = definition.labels.all[label];
        if placed {
            return Err(self.fail(Throw::UNSTRUCTURED, "this branch has been resolved already"));
        }
        definition.labels.all[label].placed = true;
        if let Some(scope) = scope {
            let locals = &mut definition.locals;
            locals.enter(if definition.labels.unreachable { scope } else { locals.common(scope) });
        }
        definition.labels.unreachable = false;
        self.compile(Prim::LABEL, label as i64)
    }

    pub fn compile_branch(&mut self, prim: Prim, label: usize) -> Outcome {
        if prim == Prim::BRANCH_IF_ZERO && self.fuse_question_dup(label)? {
            return Ok(());
        }
        self.limit_scope(label)?;
        self.compile(prim, label as i64)
    }

    /// Makes only the locals that are visible here visible after a label.
    pub fn limit_scope(&mut self, label: usize) -> Outcome {
        let definition = self.definition()?;
        let (locals, scope) = (&definition.locals, &mut definition.labels.all[label].scope);
        if !definition.labels.unreachable {
            *scope = Some(scope.map_or(locals.scope(), |earlier| locals.common(earlier)));
        }
        Ok(())
    }

    /// `?dup if` and `?dup 0= if` become branches with a known stack depth on each side.
    fn fuse_question_dup(&mut self, label: usize) -> Outcome<bool> {
        let question_dup = self.builtins.question_dup.map(|word| Entry::canonical(word).argument());
        let is_question_dup = |op: &Op| op.prim == Prim::CALL && Some(op.argument) == question_dup;
        match self.compiler.ops() {
            [.., last] if is_question_dup(last) => {
                self.compiler.retract(1);
                let nonzero = self.new_label()?;
                self.compile(Prim::DUP, 0)?;
                self.compile_branch(Prim::BRANCH_IF_NONZERO, nonzero)?;
                self.compile(Prim::DROP, 0)?;
                self.compile_branch(Prim::BRANCH, label)?;
                self.place_label(nonzero)?;
            }
            [.., before, last] if is_question_dup(before) && last.prim == Prim::ZERO_EQUAL => {
                self.compiler.retract(2);
                self.compile(Prim::DUP, 0)?;
                self.compile_branch(Prim::BRANCH_IF_NONZERO, label)?;
                self.compile(Prim::DROP, 0)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn push_control(&mut self, kind: Control, label: usize) -> Outcome {
        let item = self.definition()?.labels.item(kind, label);
        self.push(item)
    }

    /// The kind of the top item, if it is one of this definition's.
    pub fn top_control(&mut self) -> Outcome<Option<(Control, usize)>> {
        let top = self.task.data().peek(0).ok();
        let labels = &self.definition()?.labels;
        Ok(top.and_then(|item| labels.decode(item)))
    }

    /// Pops an item of the given kind, and gives its label.
    pub fn pop_control(&mut self, kind: Control) -> Outcome<usize> {
        let message = match self.top_control()? {
            Some((found, label)) if found == kind => return self.pop().map(|_| label),
            Some((found, _)) => {
                format!("this needs {}, but the open structure is {}", kind.opener(), found.opener())
            }
            None => format!("there is no {} for this to close", kind.opener()),
        };
        Err(self.fail(Throw::UNSTRUCTURED, message))
    }

    /// Compiles a branch forward, and pushes its origin.
    pub fn branch_forward(&mut self, prim: Prim) -> Outcome {
        let label = self.new_label()?;
        self.compile_branch(prim, label)?;
        self.push_control(Control::Origin, label)
    }

    /// Starts a counted loop. `enter` compiles the move of its parameters, and may branch to the exit.
    pub fn open_loop(&mut self, enter: impl FnOnce(&mut System, usize) -> Outcome) -> Outcome {
        let (start, exit) = (self.new_label()?, self.new_label()?);
        self.definition()?.labels.loop_exits.push(exit);
        enter(self, exit)?;
        self.place_label(start)?;
        self.push_control(Control::Loop, start)
    }

    /// Ends a counted loop. `repeat` compiles the step and the branch back.
    pub fn close_loop(&mut self, repeat: impl FnOnce(&mut System, usize) -> Outcome) -> Outcome {
        let start = self.pop_control(Control::Loop)?;
        let exits = &mut self.definition()?.labels.loop_exits;
        if let Some(index) = exits.iter().rposition(|&exit| exit == start + 1) {
            exits.remove(index);
        }
        repeat(self, start)?;
        self.place_label(start + 1)?;
        self.compile(Prim::UNLOOP, 0)
    }

    /// The step of the LOOP that goes back to the label `start`.
    pub fn loop_stride(&mut self, start: usize) -> Outcome<&mut Option<Local>> {
        Ok(&mut self.definition()?.labels.all[start].stride)
    }

    /// Takes the program's word that this place is never reached, so it hides no locals from others.
    pub fn assume_unreachable(&mut self) -> Outcome {
        self.definition().map(|definition| definition.labels.unreachable = true)
    }

    /// The label that LEAVE goes to.
    pub fn loop_exit(&mut self) -> Outcome<usize> {
        let exit = self.definition()?.labels.loop_exits.last().copied();
        exit.ok_or_else(|| self.fail(Throw::UNSTRUCTURED, "there is no DO loop to leave"))
    }

    pub(super) fn check_balance(&mut self) -> Outcome {
        let unresolved = self.definition()?.labels.all.iter().any(|label| !label.placed);
        match self.top_control()? {
            Some((kind, _)) => Err(self
                .fail(Throw::UNSTRUCTURED, format!("the definition ends with {} still open", kind.opener()))),
            None if unresolved => {
                Err(self.fail(Throw::UNSTRUCTURED, "the definition ends with a control structure still open"))
            }
            None => Ok(()),
        }
    }
}
