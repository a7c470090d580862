//! The variables that Forth and Rust both use.

/// The variables of the whole system that both Rust and Forth use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cell {
    State,
    ToIn,
    /// With the next, a copy of what SOURCE gives, as `2@` fetches it.
    LineLength,
    LineAddress,
    Here,
    DataEnd,
    Block,
    Warnings,
    Context,
    Current,
    SourcePath,
    Argc,
    Argv,
    Messages,
    CommandStatus,
    HeapStart,
    HeapGranules,
    HeapTags,
    /// True if what is freed must be erased, since an executable would carry it.
    HeapWiping,
    OpenFiles,
    BlockFile,
    /// True once standard input has been read.
    InputStarted,
    /// True while the buffer of standard output may hold something.
    OutputWaiting,
    /// What `Context` held when the search order was last read, or -1 if that has changed since.
    SeenContext,
    /// Points to the number of the other lists of the search order, which follow it, the last searched first.
    OtherLists,
    /// This and the next three are the cells of deferred words, and zero until those are looked up.
    Recognizer,
    BeforeLine,
    BeforeWord,
    LineEnd,
    /// Not zero if a number with a point is a double even without a prefix.
    PointMakesDouble,
}

/// The variables of each task that both Rust and Forth use. They start its user area.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum User {
    Handler,
    Base,
    /// With the next, the text of the last ABORT" as `2!` stores it.
    AbortLength,
    AbortText,
    DataBottom,
    FloatBottom,
    ReturnBottom,
    LocalsBottom,
    Places,
    Precision,
    /// With the next, what a leaf gives beside its result, as `2!` stores a pair.
    Results,
    FirstResult,
    /// True if the host takes standard output.
    Diversion,
    /// Not zero while the library is changing state that a THROW from a signal would leave half done.
    Busy,
}

impl User {
    #[inline]
    pub(super) fn address_in(self, user_area: usize) -> i64 {
        (user_area + 8 * self as usize) as i64
    }
}
