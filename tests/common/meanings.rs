//! What the tests that compare machine code with the specs' meanings share.

use fastrand::Rng;
use pathforth::ir::Op;
use pathforth::table::{MeaningMachine, Trap};
use smallvec::{SmallVec, smallvec};

pub type Cells = SmallVec<[i64; 8]>;

/// The items that `op` leaves in place of `inputs`, or `Trap::Unknown` if its spec does not say.
pub fn outputs_of(op: Op, inputs: &[i64], machine: &mut dyn MeaningMachine) -> Result<Cells, Trap> {
    if let Some(sources) = op.prim.shuffle {
        return Ok(sources.iter().map(|&source| inputs[usize::from(source)]).collect());
    }
    if !op.prim.has_meaning {
        return Err(Trap::Unknown);
    }
    let mut outputs: Cells = smallvec![0; op.prim.outputs.iter().sum::<u8>().into()];
    op.prim.apply(op.argument, inputs, &mut outputs, machine).map(|()| outputs)
}

pub fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

/// A cell that is small, or at the edge of some operand size, or anything.
pub fn edgy_cell(rng: &mut Rng) -> i64 {
    match rng.u8(..10) {
        0..3 => rng.i64(-2..=4),
        3 => rng.i64(-70..=70),
        4 => 1 << rng.u32(..64),
        5..8 => {
            let edge = (1i64 << pick(rng, &[7, 8, 15, 16, 31, 32, 63])).wrapping_add(rng.i64(-1..=1));
            if rng.bool() { edge } else { edge.wrapping_neg() }
        }
        8 => rng.i64(..) >> rng.u32(..64),
        _ => rng.i64(..),
    }
}

/// The bits of a float, with every NaN made the same.
pub fn one_nan(bits: i64) -> i64 {
    if f64::from_bits(bits as u64).is_nan() { f64::NAN.to_bits() as i64 } else { bits }
}
