//! Follows return addresses, and the addresses of the stacks, through one word.
//!
//! The word is run on what is known of its items instead of on numbers. Where paths meet, what
//! they disagree on becomes unknown, until nothing changes any more. Whenever an address goes where
//! it cannot be followed, the answer is the worst one:
//!
//! ```text
//! sp@ sp0 @ -                  a plain number
//! sp@ cell+ @                  the word itself looks at the stack
//! sp@ 1 type                   from now on any fetch or store may
//! rp@ cell+ @                  two cells of the return stack
//! begin r> drop ... until      all of the return stack
//! ```

mod reach;
mod state;

use crate::dictionary::Effect;
use crate::ir::{CATCH_FRAME_CELLS, Op, loops};
use crate::table::{Access, OpFlow, Pointer, Prim, Role, Storage};
pub use reach::Reach;
pub use state::{CatchRegion, Item};
use state::{FOLLOWED, TraceState, intact};

/// These bound what is kept for a label.
const MOST_ITEMS: usize = 32;
const MOST_DEPTHS: usize = 4;
const MOST_LOCALS: usize = 16;
const MOST_RETURN_CELLS: usize = 1024;

/// What is known of the code that an operation calls.
#[derive(Clone, Copy)]
pub struct Call {
    pub effect: Option<Effect>,
    pub returns: bool,
    pub reach: Reach,
    /// The reach is that of some word or other that EXECUTE may run.
    pub is_indirect: bool,
}

#[derive(Default)]
pub struct Trace {
    pub reach: Reach,
    /// It fetches or stores through the address of the data or float stack.
    pub looks_at_stack: bool,
    /// It lets other code have such an address.
    pub exposes_stack: bool,
    /// It looks into a CATCH frame.
    pub opens_frame: bool,
    /// The indices of the exits that do not go back to its caller.
    pub stray_exits: Vec<usize>,
    /// For each label, a state for each depth that the return stack can have there.
    at_labels: Vec<Vec<TraceState>>,
}

impl Trace {
    /// The cells that a regular word has on the return stack at a label that it can get to.
    pub fn cells_at(&self, label: usize) -> Option<&[Item]> {
        self.at_labels[label].first().map(TraceState::own_cells)
    }

    fn lose(&mut self, item: Item) {
        match item {
            Item::StackAddress | Item::StackVariable => self.exposes_stack = true,
            _ if item.is_followed() => self.reach = Reach::ALL,
            _ => {}
        }
    }
}

/// Whether a primitive gives the address of the data or float stack, or of a variable that holds one.
pub fn shows_stack(prim: Prim) -> bool {
    matches!(prim.traits.role, Role::GivesPointer(Pointer::Data | Pointer::Float))
        || prim == Prim::STACK_VARIABLE
}

/// The path cannot be followed any further.
struct Lost;

struct Tracer<'a> {
    ops: &'a [Op],
    call: &'a dyn Fn(&Op) -> Option<Call>,
    labels: Vec<loops::Label>,
    /// Nothing but its own fetches and stores reaches its locals.
    has_private_locals: bool,
    /// The states that have changed, each by its label and its place there.
    pending: Vec<(usize, usize)>,
    has_returned: bool,
    trace: Trace,
}

/// `call` describes the operations that call a word, and no others.
pub fn trace(ops: &[Op], call: &dyn Fn(&Op) -> Option<Call>) -> Trace {
    let mut labels = Vec::new();
    loops::find(ops, 0, &mut labels);
    let shares_locals =
        |op: &Op| op.prim == Prim::TRY || op.prim.traits.role == Role::Addresses(Storage::Local);
    let mut tracer = Tracer {
        trace: Trace { at_labels: vec![Vec::new(); labels.len()], ..Trace::default() },
        has_private_locals: !ops.iter().any(shares_locals),
        ops,
        call,
        labels,
        pending: Vec::new(),
        has_returned: false,
    };
    if tracer.all_paths().is_err() {
        tracer.trace.reach = Reach::ALL;
    }
    if tracer.trace.reach.cells == Reach::ALL.cells {
        tracer.trace.reach = Reach::ALL;
        tracer.trace.exposes_stack |= ops.iter().any(|op| op.has(shows_stack));
    }
    tracer.trace
}

impl Tracer<'_> {
    fn all_paths(&mut self) -> Result<(), Lost> {
        self.path(0, TraceState::at_entry())?;
        while let Some((label, place)) = self.pending.pop() {
            let at = self.labels[label].at.ok_or(Lost)?;
            self.path(at as usize + 1, self.trace.at_labels[label][place].clone())?;
        }
        Ok(())
    }

    /// Goes on from the operation at `index` up to the next label.
    fn path(&mut self, mut index: usize, mut state: TraceState) -> Result<(), Lost> {
        while let Some(&op) = self.ops.get(index) {
            if op.prim == Prim::LABEL {
                return self.arrive(op.argument as usize, &state);
            }
            if op.prim == Prim::PACK || op.prim == Prim::UNPACK {
                self.bundle(op.prim, &mut state)?;
                index += 2 + self.ops[index + 1..].iter().position(|end| end.prim == op.prim).ok_or(Lost)?;
                continue;
            }
            let mut parts = smallvec::SmallVec::<[Op; 8]>::new();
            if op.prim.traits.internal && op.prim.phrase.is_some() && op.prim.uses_return_stack() {
                parts.push(op);
            } else {
                op.spell_out(|part| parts.push(part));
            }
            for part in parts {
                if !self.step(part, index, &mut state)? {
                    return Ok(());
                }
            }
            if state.data.len() > MOST_ITEMS {
                state.data.drain(..MOST_ITEMS / 2).for_each(|item| self.trace.lose(item));
            }
            if state.returns.len() > MOST_RETURN_CELLS {
                return Err(Lost);
            }
            index += 1;
        }
        Ok(())
    }

    fn arrive(&mut self, label: usize, state: &TraceState) -> Result<(), Lost> {
        let states = &mut self.trace.at_labels[label];
        let Some(place) = states.iter().position(|earlier| earlier.returns.len() == state.returns.len())
        else {
            self.pending.push((label, states.len()));
            states.push(state.clone());
            return if states.len() <= MOST_DEPTHS { Ok(()) } else { Err(Lost) };
        };
        let earlier = states[place].clone();
        let met = earlier.meet(state, &mut |item| self.trace.lose(item));
        if met != earlier {
            self.trace.at_labels[label][place] = met;
            self.pending.push((label, place));
        }
        Ok(())
    }

    /// False if the next operation does not follow.
    fn step(&mut self, op: Op, index: usize, state: &mut TraceState) -> Result<bool, Lost> {
        if let Some(call) = (self.call)(&op) {
            self.take_and_lose(op.prim, state)?;
            self.called(call, state)?;
            return Ok(call.returns);
        }
        match op.prim.traits.role {
            Role::Returns => {
                self.lose_data(state);
                if state.returns.last() != Some(&Item::Found(0)) && !self.trace.stray_exits.contains(&index) {
                    self.trace.stray_exits.push(index);
                }
                self.leave(&state.returns, false)?;
            }
            Role::Throws => self.lose_data(state),
            Role::Literal if op.prim.outputs[0] == 1 => state.data.push(Item::Number(op.argument)),
            Role::Fetches(Storage::Local) if op.prim.outputs[0] == 1 => {
                state.data.push(state.local(op.argument))
            }
            Role::Stores(Storage::Local) if op.prim.inputs[0] == 1 => self.store_local(op.argument, state),
            Role::GivesPointer(pointer) => self.give_pointer(pointer, state)?,
            Role::SetsPointer(pointer) => self.set_pointer(pointer, state)?,
            Role::Indexes => {
                self.lose_data(state);
                self.compute(op.prim, state)?;
            }
            _ => self.other(op, state)?,
        }
        if let Some(label) = op.target().filter(|_| op.prim != Prim::TRY) {
            self.arrive(label, state)?;
        }
        Ok(!matches!(op.prim.traits.flow, OpFlow::Jump | OpFlow::Leave))
    }

    fn other(&mut self, op: Op, state: &mut TraceState) -> Result<(), Lost> {
        match op.prim {
            Prim::STACK_VARIABLE => {
                state.pop();
                state.data.push(Item::StackVariable);
            }
            Prim::FRAME_VARIABLE => return Err(Lost),
            Prim::TRY => {
                self.lose_data(state);
                self.arrive(op.argument as usize, state)?;
                state.returns.push(Item::Frame(CatchRegion { landing: op.argument as usize, handler: None }));
            }
            Prim::LINK => {
                let Some(Item::Frame(region)) = state.returns.pop() else { return Err(Lost) };
                let handler = if let Item::Number(address) = state.pop() { Some(address) } else { None };
                state.returns.extend([Item::Frame(CatchRegion { handler, ..region }); CATCH_FRAME_CELLS]);
            }
            Prim::UNLINK => {
                state.pop();
                let frame = state.returns.split_off(state.returns.len().saturating_sub(CATCH_FRAME_CELLS));
                if !frame.iter().all(|&cell| matches!(cell, Item::Frame(_)) && cell == frame[0]) {
                    return Err(Lost);
                }
            }
            prim if prim.traits.access != Access::None => self.access(prim, state)?,
            prim => self.compute(prim, state)?,
        }
        Ok(())
    }

    fn lose_data(&mut self, state: &mut TraceState) {
        state.data.drain(..).for_each(|item| self.trace.lose(item));
    }

    /// Notes that the word uses the return stack's cell with this index, and those above it.
    fn touch(&mut self, index: usize, returns: &[Item]) {
        let cells = FOLLOWED.saturating_sub(index) as u8;
        self.trace.reach.cells = self.trace.reach.cells.max(cells);
        self.trace.opens_frame |= returns.iter().skip(index).any(|cell| matches!(cell, Item::Frame(_)));
    }

    /// The inputs from the data stack, then those from the return stack.
    fn take(&mut self, prim: Prim, state: &mut TraceState) -> Result<Vec<Item>, Lost> {
        let mut inputs: Vec<_> = (0..prim.inputs[0]).map(|_| state.pop()).collect();
        inputs.reverse();
        if prim.inputs[2] > 0 {
            let first = state.returns.len().checked_sub(prim.inputs[2].into()).ok_or(Lost)?;
            self.touch(first, &state.returns);
            inputs.extend(state.returns.drain(first..));
        }
        if inputs.contains(&Item::Bundle) { Err(Lost) } else { Ok(inputs) }
    }

    fn take_and_lose(&mut self, prim: Prim, state: &mut TraceState) -> Result<(), Lost> {
        self.take(prim, state)?.into_iter().for_each(|item| self.trace.lose(item));
        Ok(())
    }

    fn compute(&mut self, prim: Prim, state: &mut TraceState) -> Result<(), Lost> {
        let inputs = self.take(prim, state)?;
        if let Some(sources) = prim.shuffle.filter(|_| !prim.uses_floats()) {
            let (data, returns) = sources.split_at(prim.outputs[0].into());
            state.data.extend(data.iter().map(|&source| inputs[usize::from(source)]));
            state.returns.extend(returns.iter().map(|&source| inputs[usize::from(source)]));
            return Ok(());
        }
        let result = self.result(prim, &inputs);
        state.data.extend(std::iter::repeat_n(result, prim.outputs[0].into()));
        state.returns.extend(std::iter::repeat_n(Item::Count, prim.outputs[2].into()));
        Ok(())
    }

    fn result(&mut self, prim: Prim, inputs: &[Item]) -> Item {
        use Item::{Number, ReturnPointer, StackAddress};
        let gives_one_cell = prim.outputs == [1, 0, 0] && prim.inputs[1] == 0;
        match (prim, inputs) {
            (Prim::ADD, &[ReturnPointer(a), Number(b)] | &[Number(b), ReturnPointer(a)]) => {
                return ReturnPointer(a.wrapping_add(b));
            }
            (Prim::SUBTRACT, &[ReturnPointer(a), Number(b)]) => return ReturnPointer(a.wrapping_sub(b)),
            (Prim::SUBTRACT, [StackAddress, StackAddress]) => return Item::Unknown,
            (Prim::ADD | Prim::SUBTRACT, &[StackAddress, other]) | (Prim::ADD, &[other, StackAddress]) => {
                self.trace.lose(other);
                return StackAddress;
            }
            (_, &[Number(a), Number(b)]) if gives_one_cell && prim.has_meaning => {
                let mut output = [0];
                if prim.fold(&[a, b], &mut output).is_ok() {
                    return Number(output[0]);
                }
            }
            _ => {}
        }
        // No address can be made from the answer to a test.
        let only_tests = prim.gives_flag || (prim.traits.flow != OpFlow::Next && prim.outputs == [0; 3]);
        if !only_tests {
            inputs.iter().for_each(|&item| self.trace.lose(item));
        }
        Item::Unknown
    }

    fn access(&mut self, prim: Prim, state: &mut TraceState) -> Result<(), Lost> {
        let mut inputs = self.take(prim, state)?;
        let mut result = Item::Unknown;
        match (inputs.pop(), prim.traits.access) {
            (Some(Item::StackAddress), _) => {
                self.trace.looks_at_stack = true;
                self.lose_data(state);
            }
            (Some(Item::StackVariable), Access::Reads(8)) if prim.outputs == [1, 0, 0] => {
                result = Item::StackAddress
            }
            (Some(Item::StackVariable), Access::Writes(8)) if inputs == [Item::StackAddress] => {
                inputs.clear()
            }
            (Some(Item::ReturnPointer(offset)), access) => {
                result = self.access_returns(offset, access, state)?
            }
            (address, _) => inputs.extend(address),
        }
        inputs.into_iter().for_each(|item| self.trace.lose(item));
        state.data.extend(std::iter::repeat_n(result, prim.outputs[0].into()));
        Ok(())
    }

    /// Gives what is fetched.
    fn access_returns(&mut self, offset: i64, access: Access, state: &mut TraceState) -> Result<Item, Lost> {
        let (Access::Reads(size) | Access::Writes(size) | Access::Updates(size)) = access else {
            return Err(Lost);
        };
        let (nearest, furthest) = (index_at(offset)?, index_at(offset + i64::from(size) - 1)?);
        self.touch(furthest, &state.returns);
        let cells = state.returns.get_mut(furthest..=nearest).ok_or(Lost)?;
        cells.iter().for_each(|&cell| self.trace.lose(cell));
        if access == Access::Reads(8) && nearest == furthest {
            return Ok(cells[0]);
        }
        if !matches!(access, Access::Reads(_)) {
            cells.fill(Item::Unknown);
        }
        Ok(Item::Unknown)
    }

    fn store_local(&mut self, offset: i64, state: &mut TraceState) {
        let item = state.pop();
        state.locals.retain(|local| local.0 != offset);
        let is_of_use = item.is_followed() || matches!(item, Item::Found(_));
        if is_of_use && self.has_private_locals && state.locals.len() < MOST_LOCALS {
            state.locals.push((offset, item));
        } else {
            self.trace.lose(item);
        }
    }

    fn give_pointer(&mut self, pointer: Pointer, state: &mut TraceState) -> Result<(), Lost> {
        state.data.push(match pointer {
            Pointer::Data | Pointer::Float => Item::StackAddress,
            Pointer::Return if !state.returns.contains(&Item::Bundle) => {
                Item::ReturnPointer(8 * (FOLLOWED as i64 - state.returns.len() as i64))
            }
            _ => return Err(Lost),
        });
        Ok(())
    }

    fn set_pointer(&mut self, pointer: Pointer, state: &mut TraceState) -> Result<(), Lost> {
        match (pointer, state.pop()) {
            (Pointer::Data | Pointer::Float, Item::StackAddress | Item::Unknown | Item::Number(_)) => {
                self.lose_data(state)
            }
            (Pointer::Return, Item::ReturnPointer(offset)) if offset % 8 == 0 => {
                let length = index_at(offset)? + 1;
                self.touch(length.min(state.returns.len()), &state.returns);
                if state.returns.contains(&Item::Bundle) {
                    return Err(Lost);
                }
                state.returns.resize(length, Item::Unknown);
            }
            _ => return Err(Lost),
        }
        Ok(())
    }

    /// The code of N>R or NR>, between two of these marks, is known to balance.
    fn bundle(&mut self, mark: Prim, state: &mut TraceState) -> Result<(), Lost> {
        self.lose_data(state);
        if mark == Prim::PACK {
            state.returns.push(Item::Bundle);
        } else if state.returns.pop() != Some(Item::Bundle) {
            return Err(Lost);
        }
        Ok(())
    }

    fn called(&mut self, call: Call, state: &mut TraceState) -> Result<(), Lost> {
        match call.effect {
            Some(Effect { inputs, outputs }) => {
                (0..inputs[0]).for_each(|_| self.trace.lose(state.pop()));
                state.data.extend(std::iter::repeat_n(Item::Unknown, outputs[0].into()));
            }
            None => self.lose_data(state),
        }
        let Reach { cells, exits, changes, growth } = call.reach;
        if cells == 0 {
            return Ok(());
        }
        // The callee's cell 0 is its return address, so its cell 1 is the top one here.
        let length = state.returns.len();
        let first =
            length.checked_sub(usize::from(cells) - 1).filter(|_| call.reach != Reach::ALL).ok_or(Lost)?;
        self.touch(first, &state.returns);
        for &cell in &state.returns[first..] {
            match cell {
                Item::Frame(_) | Item::Bundle if call.is_indirect => {}
                _ => self.trace.lose(cell),
            }
        }
        for cell in (1..u32::BITS as usize).filter(|cell| exits >> cell & 1 == 1) {
            self.leave(&state.returns[..(length + 1).checked_sub(cell).ok_or(Lost)?], call.is_indirect)?;
        }
        state.returns.truncate(length.checked_sub(changes.into()).ok_or(Lost)?);
        state.returns.resize(length.checked_add_signed(growth.into()).ok_or(Lost)?, Item::Unknown);
        Ok(())
    }

    /// Goes to the address on top of `returns`. Through an EXECUTE, only a return address is taken to lie there.
    fn leave(&mut self, returns: &[Item], is_indirect: bool) -> Result<(), Lost> {
        let (&address, rest) = returns.split_last().ok_or(Lost)?;
        match address {
            Item::Found(0) => {
                let kept = intact(rest).min(FOLLOWED - 1);
                rest[kept..].iter().for_each(|&cell| self.trace.lose(cell));
                let growth = i8::try_from(returns.len() as isize - FOLLOWED as isize).map_err(|_| Lost)?;
                let reach = &mut self.trace.reach;
                if std::mem::replace(&mut self.has_returned, true) && reach.growth != growth {
                    return Err(Lost);
                }
                (reach.changes, reach.growth) = (reach.changes.max((FOLLOWED - 1 - kept) as u8), growth);
            }
            Item::Found(cell) if intact(returns) == returns.len() => self.trace.reach.exits |= 1 << cell,
            // It faults, however it is compiled.
            Item::Count | Item::Frame(_) => {}
            _ if is_indirect => {}
            _ => return Err(Lost),
        }
        Ok(())
    }
}

/// The index of the return stack's cell that holds the byte at this offset from the word's return address.
fn index_at(offset: i64) -> Result<usize, Lost> {
    let index = usize::try_from(FOLLOWED as i64 - 1 - (offset >> 3)).map_err(|_| Lost)?;
    if index < MOST_RETURN_CELLS { Ok(index) } else { Err(Lost) }
}
