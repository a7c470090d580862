//! The optimiser moves and drops primitives by what they declare, so their meanings must keep to that.

use crate::meanings::edgy_cell;
use fastrand::Rng;
use pathforth::table::{Access, MeaningMachine, Place, Prim, Trap};
use std::ops::Range;

/// Memory that holds zeros everywhere, and notes where it is read and written.
#[derive(Default)]
struct Witness {
    reached: Vec<Range<i64>>,
    cell: i64,
}

impl MeaningMachine for Witness {
    fn load(&mut self, address: i64, size: usize) -> Result<i64, Trap> {
        self.reached.push(address..address + size as i64);
        Ok(0)
    }

    fn store(&mut self, address: i64, size: usize, _: i64) -> Result<(), Trap> {
        self.load(address, size).map(drop)
    }

    fn place(&mut self, _: Place, _: i64) -> Result<&mut i64, Trap> {
        Ok(&mut self.cell)
    }
}

#[test]
fn meanings_keep_to_what_their_specs_declare() {
    const ADDRESS: i64 = 1 << 20;
    let mut rng = Rng::with_seed(1);
    for prim in Prim::all().filter(|prim| prim.has_meaning) {
        let bytes = match prim.traits.access {
            Access::Reads(bytes) | Access::Writes(bytes) | Access::Updates(bytes) => bytes,
            Access::None => 0,
        };
        let count = |items: [u8; 3]| items.iter().map(|&count| usize::from(count)).sum::<usize>();
        for _ in 0..200 {
            let mut inputs: Vec<_> = (0..count(prim.inputs)).map(|_| edgy_cell(&mut rng)).collect();
            if bytes > 0 {
                inputs[usize::from(prim.inputs[0]) - 1] = ADDRESS;
            }
            let run = |inputs: &[i64]| {
                let (mut witness, mut outputs) = (Witness::default(), vec![0; count(prim.outputs)]);
                let outcome = prim.apply(0, inputs, &mut outputs, &mut witness);
                (outcome.map(|()| outputs), witness.reached)
            };
            let (outcome, reached) = run(&inputs);
            let is_declared =
                |range: &Range<i64>| ADDRESS <= range.start && range.end <= ADDRESS + i64::from(bytes);
            assert!(
                reached.iter().all(is_declared),
                "{}: it reaches {reached:?} from {inputs:?}",
                prim.origin
            );
            let throws = matches!(outcome, Err(Trap::Throw(_)));
            assert!(prim.traits.traps || !throws, "{}: it throws on {inputs:?}", prim.origin);
            if prim.gives_flag {
                let is_flag = outcome.as_ref().map_or(true, |outputs| matches!(outputs[0], 0 | -1));
                assert!(is_flag, "{}: it gives no flag on {inputs:?}", prim.origin);
            }
            if prim.traits.commutative && !prim.uses_floats() {
                assert_eq!(
                    outcome,
                    run(&[inputs[1], inputs[0]]).0,
                    "{}: {inputs:?} do not commute",
                    prim.origin
                );
            }
        }
    }
}
