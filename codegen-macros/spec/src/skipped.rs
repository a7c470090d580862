//! Why a variant that one might expect is not in the table. `pathforth table NAME` shows these.

/// Of several reasons against one variant, the last in this list tells the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skipped {
    // The sequence is never expanded.
    DeepInput,
    PlainShuffle,
    NoLiteralClass,
    UncommonAddress,
    CopyInAddress,
    MixesHomesAndCopies,
    SwapOfCommutative,
    SwapAfterCopy,
    FlagFromMemoryToHome,
    TooLong,

    // The sequence is not expanded in some states.
    FloatsCachedAtBoundary,
    FloatsOutsideCache,

    // A form is tried, and does not serve.
    NotInPlace,
    ArgumentOutOfRange,
    NoFittingClass,
    CopyNeededAnyway,
    MoveToHomeNeededAnyway,
    MovesAfterJump,
    InputInCacheAtBoundary,
    NoSuchAddress,
    OutOfRegisters,
}

impl Skipped {
    pub fn explanation(self) -> &'static str {
        match self {
            Skipped::DeepInput => "only the last two inputs of a primitive are fused",
            Skipped::PlainShuffle => "a shuffle has no machine form to take an operand",
            Skipped::NoLiteralClass => "no form takes this input as a literal",
            Skipped::UncommonAddress => "a fetch becomes an operand only if its address mode is `common`",
            Skipped::CopyInAddress => {
                "a copy serves as an address only in a `common` mode, and in no fused fetch"
            }
            Skipped::MixesHomesAndCopies => "homes and slots come from the optimiser, which writes no copies",
            Skipped::SwapOfCommutative => "the inputs commute, so the optimiser writes no swap",
            Skipped::SwapAfterCopy => "a swap is fused for the optimiser, which writes no copies",
            Skipped::FlagFromMemoryToHome => "a flag that is computed from memory is seldom kept in a home",
            Skipped::TooLong => "a pattern has at most 16 operations",
            Skipped::FloatsCachedAtBoundary => {
                "a spill empties the float cache before the stacks are flushed"
            }
            Skipped::FloatsOutsideCache => {
                "where both caches change, a spill or reload makes the floats fit first"
            }
            Skipped::NotInPlace => "no form overwrites an input that is in a home",
            Skipped::ArgumentOutOfRange => "no form takes an argument in this range",
            Skipped::NoFittingClass => "no form has classes for these operands together",
            Skipped::CopyNeededAnyway => {
                "an operand would be copied to a register first, as separate variants do"
            }
            Skipped::MoveToHomeNeededAnyway => {
                "the result would be made in the cache and then moved, as separate variants do"
            }
            Skipped::MovesAfterJump => "moves after the jump would never run",
            Skipped::InputInCacheAtBoundary => {
                "an input would lie in a cache register while the stacks are flushed"
            }
            Skipped::NoSuchAddress => "no memory operand can express the form's address",
            Skipped::OutOfRegisters => "there are too few free registers",
        }
    }
}
