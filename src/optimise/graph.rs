//! The optimiser's form of a word: basic blocks of values, each defined once.
//!
//! A block's last node is its exit. A jump's operands are the arguments for its target's
//! parameters. The successors of a block that has several have no other predecessor, so every
//! edge has a place for moves.

use crate::ir::{CATCH_FRAME_CELLS, Context, Inlined, Op, Position};
use crate::table::{Access, Argument, Bank, Callee, OpFlow, Prim, Role};
use foldhash::HashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct BlockId(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl BlockId {
    pub const ENTRY: BlockId = BlockId(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// In no block. A float is held as its bits.
    Constant(i64),
    Parameter,
    /// A primitive with its argument. Operands and results are listed data first, the deepest first.
    Op(Prim, i64),
    /// One of the several results of a node, which these follow in the numbering.
    Result(Value),
    /// Takes the top item of the real stack.
    Pop,
    /// Leaves its operand on the real stack.
    Push,
}

/// Where in the source a node comes from.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub position: Position,
    pub context: Context,
}

impl Origin {
    pub fn op(self, prim: Prim, argument: i64) -> Op {
        Op { prim, context: self.context, position: self.position, argument }
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub operands: Values,
    pub block: BlockId,
    pub origin: Origin,
    /// With exactly one result, the node is that value.
    pub results: u8,
    pub bank: Bank,
    /// It is all ones or all zeros.
    pub is_flag: bool,
}

pub fn is_computation(prim: Prim) -> bool {
    prim.has_meaning && prim.traits.access == Access::None && prim.traits.argument == Argument::None
}

impl Node {
    pub fn prim(&self) -> Option<Prim> {
        if let Kind::Op(prim, _) = self.kind { Some(prim) } else { None }
    }

    pub fn is(&self, prim: Prim) -> bool {
        self.prim() == Some(prim)
    }

    /// It computes its results from its operands alone, and may trap.
    pub fn is_computation(&self) -> bool {
        self.prim().is_some_and(is_computation)
    }

    /// It can be moved, repeated or dropped at will.
    pub fn is_pure(&self) -> bool {
        self.is_computation() && self.prim().is_some_and(|prim| !prim.traits.traps)
    }

    pub fn access(&self) -> Access {
        self.prim().map_or(Access::None, |prim| prim.traits.access)
    }

    pub fn is_fetch(&self) -> bool {
        matches!(self.access(), Access::Reads(_))
    }

    /// The address that it reads or writes, which is its top data input.
    pub fn address(&self) -> Option<Value> {
        let prim = self.prim().filter(|prim| prim.traits.access != Access::None)?;
        Some(self.operands[usize::from(prim.inputs[0]) - 1])
    }

    pub fn role(&self) -> Role {
        self.prim().map_or(Role::None, |prim| prim.traits.role)
    }

    /// Other code, which may overwrite homes, runs before what follows it.
    pub fn is_call(&self) -> bool {
        (matches!(self.role(), Role::Calls(_)) && !self.is_exit()) || self.is(Prim::TRY)
    }

    /// What it calls keeps to the C ABI, and so spares some homes.
    pub fn calls_host(&self) -> bool {
        matches!(self.role(), Role::Calls(Callee::Host | Callee::Leaf | Callee::ReadingLeaf))
    }

    /// Its operands and results are in fixed homes.
    pub fn passes_in_homes(&self) -> bool {
        self.role() == Role::Calls(Callee::Direct) || self.is(Prim::RETURN)
    }

    /// Any memory may have changed after it.
    pub fn may_write_anywhere(&self) -> bool {
        (self.is_call() && self.role() != Role::Calls(Callee::ReadingLeaf)) || self.is(Prim::FLUSH)
    }

    pub fn is_exit(&self) -> bool {
        self.prim().is_some_and(|prim| prim.traits.flow != OpFlow::Next)
    }

    pub fn op(&self) -> Option<Op> {
        let Kind::Op(prim, argument) = self.kind else { return None };
        Some(self.origin.op(prim, argument))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub parameters: Values,
    pub code: Vec<Value>,
    /// For a branch: where it goes if the flag is not zero, then if it is. For TRY: the region, then its landing.
    pub successors: SmallVec<[BlockId; 2]>,
    /// It runs only if a guess was wrong.
    pub rare: bool,
    /// The source went on with the second successor when it did not branch.
    pub falls_to_zero: bool,
    /// How likely it is that its one predecessor branches to it, if that has been counted.
    pub chance: Option<f32>,
}

impl Block {
    pub fn exit(&self) -> Value {
        *self.code.last().expect("a finished block has an exit")
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub blocks: Vec<Block>,
    /// For each jump table, the successor that each index leads to.
    pub tables: Vec<Vec<u32>>,
    pub inlined: Vec<Inlined>,
    /// For each depth of regions, the values that name the slots of its CATCH frame.
    pub catch_frames: Vec<[Value; CATCH_FRAME_CELLS]>,
    /// The addresses that DOES> children have pushed for their actions.
    pub child_bodies: foldhash::HashSet<i64>,
    constants: HashMap<(Bank, i64), Value>,
    replacements: Vec<Value>,
    replaced_any: bool,
}

impl std::ops::Index<Value> for Graph {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl std::ops::IndexMut<Value> for Graph {
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}

impl std::ops::Index<BlockId> for Graph {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.blocks[block.index()]
    }
}

impl std::ops::IndexMut<BlockId> for Graph {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.blocks[block.index()]
    }
}

/// Where new nodes go, and what they are blamed on.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub block: BlockId,
    pub origin: Origin,
}

impl Graph {
    pub fn add_block(&mut self, rare: bool) -> BlockId {
        self.blocks.push(Block { rare, ..Block::default() });
        BlockId(self.blocks.len() as u32 - 1)
    }

    /// Adds a node that is in no block's code yet.
    pub fn add(&mut self, node: Node) -> Value {
        let value = Value(self.nodes.len() as u32);
        self.nodes.push(node);
        self.replacements.push(value);
        value
    }

    fn add_leaf(&mut self, kind: Kind, bank: Bank, block: BlockId) -> Value {
        let is_flag = bank == Bank::Data && matches!(kind, Kind::Constant(0 | -1));
        self.add(Node {
            kind,
            operands: Values::new(),
            block,
            origin: Origin::default(),
            results: 1,
            bank,
            is_flag,
        })
    }

    pub fn constant(&mut self, bank: Bank, bits: i64) -> Value {
        if let Some(&value) = self.constants.get(&(bank, bits)) {
            return value;
        }
        let value = self.add_leaf(Kind::Constant(bits), bank, BlockId::ENTRY);
        self.constants.insert((bank, bits), value);
        value
    }

    pub fn number(&mut self, number: i64) -> Value {
        self.constant(Bank::Data, number)
    }

    pub fn catch_frame(&mut self, depth: usize) -> [Value; CATCH_FRAME_CELLS] {
        while self.catch_frames.len() <= depth {
            let slots = std::array::from_fn(|_| self.add_leaf(Kind::Constant(0), Bank::Data, BlockId::ENTRY));
            self.catch_frames.push(slots);
        }
        self.catch_frames[depth]
    }

    pub fn as_constant(&self, value: Value) -> Option<i64> {
        if let Kind::Constant(bits) = self[value].kind { Some(bits) } else { None }
    }

    pub fn add_parameter(&mut self, block: BlockId, bank: Bank) -> Value {
        let value = self.add_leaf(Kind::Parameter, bank, block);
        self[block].parameters.push(value);
        value
    }

    /// Appends a node that gives `results` items of each bank.
    pub fn append(&mut self, at: Cursor, kind: Kind, operands: Values, results: [u8; 2]) -> Value {
        let (count, bank) = (
            results[0] + results[1],
            if results[0] == 0 && results[1] > 0 { Bank::Float } else { Bank::Data },
        );
        let value = self.add(Node {
            kind,
            operands,
            block: at.block,
            origin: at.origin,
            results: count,
            bank,
            is_flag: false,
        });
        self[at.block].code.push(value);
        for index in (0..count).filter(|_| count > 1) {
            self.add_leaf(
                Kind::Result(value),
                if index < results[0] { Bank::Data } else { Bank::Float },
                at.block,
            );
        }
        value
    }

    /// Ends a block.
    pub fn close(
        &mut self,
        at: Cursor,
        (prim, argument): (Prim, i64),
        operands: Values,
        successors: &[BlockId],
    ) {
        self.append(at, Kind::Op(prim, argument), operands, [0, 0]);
        self[at.block].successors = successors.into();
    }

    pub fn jump(&mut self, at: Cursor, to: BlockId, arguments: Values) {
        self.close(at, (Prim::BRANCH, 0), arguments, &[to]);
    }

    /// Takes away a block's exit, and gives a cursor for a new one.
    pub fn reopen(&mut self, block: BlockId) -> Cursor {
        let exit = self[block].code.pop().expect("a finished block has an exit");
        Cursor { block, origin: self[exit].origin }
    }

    pub fn results(&self, node: Value) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + use<> {
        let count = u32::from(self[node].results);
        let first = node.0 + u32::from(count > 1);
        (first..first + count).map(Value)
    }

    /// The node in a block's code that gives `value`, or else `value` itself.
    pub fn definer(&self, value: Value) -> Value {
        if let Kind::Result(node) = self[value].kind { node } else { value }
    }

    pub fn block_of(&self, value: Value) -> BlockId {
        self[self.definer(value)].block
    }

    /// An address as a base, if it has one, and a constant offset.
    pub fn split_address(&self, address: Value) -> (Option<Value>, i64) {
        let node = &self[address];
        match (node.kind, node.operands.last().and_then(|&last| self.as_constant(last))) {
            (Kind::Constant(offset), _) => (None, offset),
            (Kind::Op(Prim::ADD, _), Some(offset)) => (Some(node.operands[0]), offset),
            _ => (Some(address), 0),
        }
    }

    /// Every use of `old` is to become one of `new`; see [`Graph::update_operands`].
    pub fn replace(&mut self, old: Value, new: Value) {
        self.replacements[old.index()] = new;
        self.replaced_any = true;
    }

    pub fn resolve(&self, mut value: Value) -> Value {
        while self.replacements[value.index()] != value {
            value = self.replacements[value.index()];
        }
        value
    }

    /// Carries out replacements in one node, and says whether there were any.
    pub fn update_operands(&mut self, node: Value) -> bool {
        let mut changed = false;
        for index in 0..self[node].operands.len() {
            let (old, new) = (self[node].operands[index], self.resolve(self[node].operands[index]));
            self[node].operands[index] = new;
            changed |= old != new;
        }
        changed
    }

    pub fn update_all_operands(&mut self) {
        if std::mem::take(&mut self.replaced_any) {
            (0..self.nodes.len() as u32).for_each(|node| _ = self.update_operands(Value(node)));
        }
    }
}
