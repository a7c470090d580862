//! The variant table: what `build.rs` writes and the proc-macro reads.

pub mod packed;
pub mod target;

use serde::{Deserialize, Serialize};

/// The most items of one stack that live in registers.
pub const CACHE_SIZE: usize = 3;

/// Stands in a form for four bytes that hold the distance of a jump from there to a label.
pub const DISTANCE: &str = "distance";

/// A register file, and the stack that is cached in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Bank {
    Data,
    Float,
}

pub const BANKS: [Bank; 2] = [Bank::Data, Bank::Float];

/// Where a list has an element for every stack, that of the return stack follows those of the banks.
pub const RETURN_STACK: usize = 2;

impl<T> std::ops::Index<Bank> for [T] {
    type Output = T;

    #[inline(always)]
    fn index(&self, bank: Bank) -> &T {
        &self[bank as usize]
    }
}

impl<T> std::ops::IndexMut<Bank> for [T] {
    #[inline(always)]
    fn index_mut(&mut self, bank: Bank) -> &mut T {
        &mut self[bank as usize]
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct VariantTable {
    /// The word that starts the machine forms which it was made from.
    pub processor: String,
    pub primitives: Vec<Primitive>,
    pub rules: Vec<ResolvedRule>,
    /// Each has one primitive on its left, and on its right the bits that may be set in its result.
    pub bounds: Vec<ResolvedRule>,
    /// The first two have no tokens: they hold the transitions of the two banks.
    pub patterns: Vec<ExpandedPattern>,
    pub omissions: Vec<Omission>,
    pub rows: Vec<Row>,
    pub encodings: Vec<Encoding>,
    /// Processor features, in the order of the bits of [`ExpandedVariant::features`].
    pub features: Vec<String>,
    /// Where each spec entry that made a pattern stands, as `file:line`.
    pub origins: Vec<String>,
    /// The left shifts of an index that some address mode takes in.
    pub index_shifts: Vec<i64>,
    /// Some form takes an input from memory at an address that the program has worked out.
    pub folds_fetches: bool,
}

impl VariantTable {
    pub fn to_bytes(&self) -> postcard::Result<Vec<u8>> {
        postcard::to_stdvec(self)
    }

    pub fn from_bytes(bytes: &[u8]) -> postcard::Result<VariantTable> {
        postcard::from_bytes(bytes)
    }
}

/// What the argument of an operation stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Argument {
    #[default]
    None,
    Number,
    Home,
    FloatHome,
    Label,
    Entry,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum OpFlow {
    #[default]
    Next,
    Jump,
    JumpIfZero,
    JumpIfNonzero,
    MayJump,
    Leave,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    #[default]
    None,
    Reads(u8),
    Writes(u8),
    Updates(u8),
}

/// Where the stack items beneath a primitive's inputs must be while it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Boundary {
    #[default]
    Anywhere,
    Flushed,
    Canonical,
}

/// What kind of code a primitive runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Callee {
    /// The word of its argument, with the items on the stacks.
    Word,
    /// The word of its argument, with the items in homes.
    Direct,
    /// The word whose xt it takes.
    Xt,
    /// The word of its argument, which is written in Rust or C.
    Host,
    /// A function that has only the primitive's inputs, and may change any memory.
    Leaf,
    /// The same, but it changes no memory that Forth can see.
    ReadingLeaf,
}

/// Where compiled code keeps values besides the stacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Storage {
    Home,
    Slot,
    Local,
}

/// The register that marks the top of a stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pointer {
    Data,
    Float,
    Return,
    Locals,
}

/// What a primitive does to the machine that neither its effect nor an address of its own shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    #[default]
    None,
    /// It pushes its argument.
    Literal,
    Calls(Callee),
    Returns,
    Throws,
    /// It reaches the item whose depth is its top input.
    Indexes,
    Fetches(Storage),
    Stores(Storage),
    Addresses(Storage),
    Grows(Storage),
    GivesPointer(Pointer),
    SetsPointer(Pointer),
}

/// What a spec says about a primitive besides its effect, meaning and forms.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Traits {
    pub internal: bool,
    pub commutative: bool,
    pub traps: bool,
    pub argument: Argument,
    pub flow: OpFlow,
    pub access: Access,
    pub boundary: Boundary,
    pub role: Role,
}

#[derive(Serialize, Deserialize)]
pub struct Primitive {
    pub name: String,
    /// The name of its constant in the compiler's source, if it has one.
    pub constant: Option<String>,
    pub doc: String,
    pub effect: String,
    pub origin: String,
    /// Item names of the data, float and return stacks.
    pub inputs: [Vec<String>; 3],
    pub outputs: [Vec<String>; 3],
    pub argument_name: Option<String>,
    pub traits: Traits,
    /// Its one result is all ones or all zeros.
    pub gives_flag: bool,
    /// For each output, the input that it copies, if that is all the primitive does.
    pub shuffle: Option<Vec<u8>>,
    /// What a phrase stands for.
    pub phrase: Option<Vec<Term>>,
    /// Rust statements that set the outputs.
    pub meaning: Option<String>,
}

/// One word of a phrase or rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Term {
    Primitive(u16),
    Literal(i64),
    Value(u8),
    Constant(u8),
    Flag(u8),
    /// The bits that may be set in a variable.
    Bits(u8),
}

#[derive(Serialize, Deserialize)]
pub struct ResolvedRule {
    pub from: Vec<Term>,
    pub to: Vec<Term>,
    pub guard: Vec<Term>,
    /// It waits until the other rules have done their work, and all of a word's code is known.
    pub late: bool,
    pub origin: String,
}

/// An operation that a pattern matches, with the range that its argument must lie in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PatternToken {
    pub primitive: u16,
    pub range: (i64, i64),
}

pub const ANY: (i64, i64) = (i64::MIN, i64::MAX);

/// A pattern's operations are marked by the bits of a `u16`.
pub const LONGEST_PATTERN: usize = 16;

/// A sequence that one might expect in the table, but which has no variant.
#[derive(Serialize, Deserialize)]
pub struct Omission {
    pub tokens: Vec<PatternToken>,
    /// The state in which none starts; none if there is no variant at all.
    pub before: Option<[u8; 2]>,
    pub reason: String,
}

/// A primitive or superinstruction.
#[derive(Serialize, Deserialize)]
pub struct ExpandedPattern {
    pub tokens: Vec<PatternToken>,
    /// The banks whose state matters. The other bank's state passes through.
    pub touches: [bool; 2],
    pub boundary: Boundary,
    pub origin: u16,
    /// Only optimised code has this sequence.
    pub is_for_optimiser: bool,
    pub variants: Vec<ExpandedVariant>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ExpandedVariant {
    pub before: [u8; 2],
    pub after: [u8; 2],
    pub cost: u16,
    /// Operations whose home must be the one that the last operation writes, and must not be.
    pub same_home: u16,
    pub other_home: u16,
    pub features: u8,
    /// Cells by which each stack pointer has moved in the end, and when control can leave.
    pub moved: [i8; 2],
    pub moved_at_exit: [i8; 2],
    pub rows: Vec<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Register {
    Fixed(Bank, u8),
    /// The home named by the pattern's operation with this index.
    Home(Bank, u8),
}

impl Register {
    pub fn bank(self) -> Bank {
        let (Register::Fixed(bank, _) | Register::Home(bank, _)) = self;
        bank
    }
}

/// A constant plus, perhaps, the argument of one of the pattern's operations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NumberOperand {
    pub constant: i64,
    pub argument: Option<u8>,
}

impl NumberOperand {
    pub fn of_operation(index: u8) -> NumberOperand {
        NumberOperand { constant: 0, argument: Some(index) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Address {
    pub base: Option<Register>,
    pub index: Option<(Register, u8)>,
    pub offset: NumberOperand,
    /// The base is this bank's stack pointer, whose pending offset must be added.
    pub stack: Option<Bank>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum JumpOperand {
    Argument(u8),
    Glue(u8),
}

/// One machine instruction: an encoding and where its operands come from.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Row {
    pub encoding: u16,
    pub registers: Vec<Register>,
    pub address: Address,
    pub immediate: NumberOperand,
    pub target: Option<JumpOperand>,
}

/// The kind and size in bytes of an operand. `short` ones also have a one-byte encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum OperandShape {
    Register(Bank, u8),
    /// The one register that the instruction can take there.
    ImpliedRegister,
    Memory {
        size: Option<u8>,
        base: bool,
        scale: Option<u8>,
    },
    Immediate {
        size: u8,
        short: bool,
    },
    Target {
        short: bool,
    },
    TargetAddress,
}

/// A mnemonic with operands of certain shapes; it gets one emitter.
#[derive(Clone, Serialize, Deserialize)]
pub struct Encoding {
    pub prefix: Option<String>,
    pub mnemonic: String,
    pub shapes: Vec<OperandShape>,
    pub origin: String,
}
