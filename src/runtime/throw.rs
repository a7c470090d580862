//! THROW codes as Rust sees them.

/// A THROW on its way to a CATCH.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Throw {
    pub code: i64,
    pub place: ThrowPlace,
}

/// Whether a report knows where a THROW arose. It fills a cell, since results with padding are copied in
/// pieces that stall the processor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u64)]
pub enum ThrowPlace {
    Unknown,
    Noted,
}

pub type Outcome<T = ()> = Result<T, Throw>;

/// Declares each standard code with its message.
macro_rules! standard_codes {
    ($($name:ident = $code:literal, $message:literal;)*) => {
        impl Throw {
            $(pub const $name: Throw = Throw::new($code);)*

            pub fn standard_message(self) -> Option<&'static str> {
                match self.code {
                    $($code => Some($message),)*
                    _ => None,
                }
            }
        }
    };
}

impl Throw {
    pub const OUT_OF_MEMORY: Throw = Throw::new(-512 - libc::ENOMEM as i64);

    pub const fn new(code: i64) -> Throw {
        Throw { code, place: ThrowPlace::Unknown }
    }

    /// The ior of a system call that failed.
    pub fn of_os_error(error: &std::io::Error) -> Throw {
        match error.raw_os_error() {
            Some(number) => Throw::new(-512 - i64::from(number)),
            None if error.kind() == std::io::ErrorKind::OutOfMemory => Throw::OUT_OF_MEMORY,
            None => Throw::FILE_ERROR,
        }
    }

    /// What the code means. Those just below -512 are the system's error numbers, as in Gforth.
    pub fn description(self) -> String {
        match (self.standard_message(), self.code) {
            (Some(message), _) => message.into(),
            (None, -645..-512) => {
                let text = std::io::Error::from_raw_os_error((-512 - self.code) as i32).to_string();
                text.split(" (os error").next().unwrap_or_default().into()
            }
            (None, code) => format!("uncaught THROW of {code}"),
        }
    }
}

standard_codes! {
    ABORT = -1, "aborted";
    ABORT_MESSAGE = -2, "aborted";
    STACK_OVERFLOW = -3, "stack overflow";
    STACK_UNDERFLOW = -4, "stack underflow";
    RETURN_OVERFLOW = -5, "return stack overflow";
    RETURN_UNDERFLOW = -6, "return stack underflow";
    DICTIONARY_FULL = -8, "dictionary overflow";
    BAD_ADDRESS = -9, "invalid memory address";
    DIVISION_BY_ZERO = -10, "division by zero";
    OUT_OF_RANGE = -11, "result out of range";
    WRONG_TYPE = -12, "argument type mismatch";
    UNDEFINED = -13, "undefined word";
    COMPILE_ONLY = -14, "interpreting a compile-only word";
    BAD_FORGET = -15, "invalid FORGET";
    NAME_MISSING = -16, "a name is missing";
    PICTURE_OVERFLOW = -17, "pictured numeric output overflow";
    STRING_OVERFLOW = -18, "parsed string overflow";
    NAME_TOO_LONG = -19, "name too long";
    UNSUPPORTED = -21, "unsupported operation";
    UNSTRUCTURED = -22, "control structure mismatch";
    BAD_NUMBER = -24, "invalid numeric argument";
    RETURN_IMBALANCE = -25, "return stack imbalance";
    INTERRUPTED = -28, "user interrupt";
    NESTED_COMPILER = -29, "compiler nesting";
    NOT_CREATED = -31, "the word was not made by CREATE";
    BAD_NAME = -32, "invalid name argument";
    BLOCK_READ = -33, "block read error";
    BLOCK_WRITE = -34, "block write error";
    BAD_BLOCK = -35, "invalid block number";
    BAD_FILE_POSITION = -36, "invalid file position";
    FILE_ERROR = -37, "file input or output error";
    NO_SUCH_FILE = -38, "no such file";
    END_OF_FILE = -39, "unexpected end of file";
    FLOAT_OVERFLOW = -44, "floating-point stack overflow";
    FLOAT_UNDERFLOW = -45, "floating-point stack underflow";
    ORDER_OVERFLOW = -49, "search-order overflow";
    ORDER_UNDERFLOW = -50, "search-order underflow";
    OUTPUT_ERROR = -57, "cannot send or receive a character";
    OPEN_CONDITIONAL = -58, "unfinished [IF]";
    ALLOCATE_FAILED = -59, "ALLOCATE failed";
    FREE_FAILED = -60, "FREE failed";
    RESIZE_FAILED = -61, "RESIZE failed";
    BAD_XCHAR = -77, "malformed extended character";
    SUBSTITUTION_FAILED = -78, "SUBSTITUTE failed";
    BROKEN_PIPE = -2047, "nobody reads the output any more";
}
