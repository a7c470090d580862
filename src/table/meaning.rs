//! What the `means` block of a spec can use.

/// Why a meaning gave no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trap {
    Throw(i64),
    /// It depends on something that is not known here.
    Unknown,
}

/// Where compiled code keeps values besides the stacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Home,
    FloatHome,
    Slot,
    Local,
}

/// The state that a meaning reaches beyond its inputs.
pub trait MeaningMachine {
    /// Fetches `size` bytes, zero-extended.
    fn load(&mut self, address: i64, size: usize) -> Result<i64, Trap>;
    fn store(&mut self, address: i64, size: usize, value: i64) -> Result<(), Trap>;
    fn place(&mut self, place: Place, index: i64) -> Result<&mut i64, Trap>;
}

/// The machine as constant folding knows it.
pub struct Nothing;

impl MeaningMachine for Nothing {
    fn load(&mut self, _: i64, _: usize) -> Result<i64, Trap> {
        Err(Trap::Unknown)
    }

    fn store(&mut self, _: i64, _: usize, _: i64) -> Result<(), Trap> {
        Err(Trap::Unknown)
    }

    fn place(&mut self, _: Place, _: i64) -> Result<&mut i64, Trap> {
        Err(Trap::Unknown)
    }
}

const DIVISION_BY_ZERO: Trap = Trap::Throw(-10);
const OUT_OF_RANGE: Trap = Trap::Throw(-11);

/// A Forth flag.
pub fn all_if(condition: bool) -> i64 {
    -i64::from(condition)
}

pub fn float(bits: i64) -> f64 {
    f64::from_bits(bits as u64)
}

pub fn bits(float: f64) -> i64 {
    float.to_bits() as i64
}

pub fn double(low: i64, high: i64) -> i128 {
    i128::from(high) << 64 | i128::from(low as u64)
}

/// The low and the high cell.
pub fn halves(double: i128) -> (i64, i64) {
    (double as i64, (double >> 64) as i64)
}

/// The remainder and the quotient, rounded toward zero.
pub fn symmetric(dividend: i128, divisor: i64) -> Result<(i64, i64), Trap> {
    if divisor == 0 {
        return Err(DIVISION_BY_ZERO);
    }
    let quotient =
        dividend.checked_div(divisor.into()).and_then(|wide| i64::try_from(wide).ok()).ok_or(OUT_OF_RANGE)?;
    Ok(((dividend % i128::from(divisor)) as i64, quotient))
}

/// The remainder and the quotient, rounded down.
pub fn floored(dividend: i128, divisor: i64) -> Result<(i64, i64), Trap> {
    let (remainder, quotient) = symmetric(dividend, divisor)?;
    if remainder == 0 || (remainder < 0) == (divisor < 0) {
        return Ok((remainder, quotient));
    }
    Ok((remainder + divisor, quotient.checked_sub(1).ok_or(OUT_OF_RANGE)?))
}

/// The remainder and the quotient, with everything taken as unsigned.
pub fn unsigned(dividend: i128, divisor: i64) -> Result<(i64, i64), Trap> {
    let (dividend, divisor) = (dividend as u128, u128::from(divisor as u64));
    let quotient =
        u64::try_from(dividend.checked_div(divisor).ok_or(DIVISION_BY_ZERO)?).map_err(|_| OUT_OF_RANGE)?;
    Ok(((dividend % divisor) as i64, quotient as i64))
}
