//! Gives jumps their final size and loops their alignment, then writes the finished code.

use super::{Code, Destination, Placement};
use crate::table::{self, Operands};
use crate::target::{self, CACHE_LINE, LOOP_ALIGNMENT};

/// A loop up to this size starts a cache line, so that its speed does not depend on the code before it.
const LONGEST_ON_NEW_LINE: u32 = 4 * CACHE_LINE;
/// Each round can bring more jumps within reach, but hardly any after these.
const SHORTENING_ROUNDS: usize = 2;

/// What a label starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Alignment {
    None,
    InnermostLoop,
    OuterLoop,
}

pub enum GapKind {
    Label { label: u32, alignment: Alignment },
    Jump { encoding: u16, operands: Operands, target: Destination },
}

/// A place in the straight code whose bytes depend on the layout.
pub struct Gap {
    at: u32,
    /// What it takes in the straight code, and what it will take.
    reserved: u32,
    size: u32,
    /// Its end in the finished code.
    end: u32,
    step: u32,
    kind: GapKind,
}

impl Gap {
    #[inline]
    pub fn new(at: usize, reserved: usize, step: u32, kind: GapKind) -> Gap {
        let size = match kind {
            GapKind::Label { alignment, .. } if alignment != Alignment::None => CACHE_LINE - 1,
            _ => reserved as u32,
        };
        Gap { at: at as u32, reserved: reserved as u32, size, end: 0, step, kind }
    }

    fn distance_to(&self, destination: i64) -> i64 {
        target::jump_distance(self.end - self.size..self.end, destination)
    }
}

#[derive(Default)]
pub struct CodeLayout {
    gaps: Vec<Gap>,
    /// For each label, its own gap and that of the last jump to it.
    labels: Vec<(usize, usize)>,
}

impl CodeLayout {
    pub fn start(&mut self, labels: usize) {
        self.gaps.clear();
        self.labels.clear();
        self.labels.resize(labels, (0, 0));
    }

    #[inline]
    pub fn push(&mut self, gap: Gap) {
        match gap.kind {
            GapKind::Label { label, .. } => self.labels[label as usize].0 = self.gaps.len(),
            GapKind::Jump { target: Destination::Label(label), .. } => {
                self.labels[label as usize].1 = self.gaps.len()
            }
            GapKind::Jump { .. } => {}
        }
        self.gaps.push(gap);
    }

    fn address_of(&self, label: u32) -> u32 {
        self.gaps[self.labels[label as usize].0].end
    }

    /// Works out where each gap ends. With a `base` address, padding shrinks to what is needed.
    fn measure(&mut self, base: Option<usize>) {
        let mut growth = 0u32;
        for index in 0..self.gaps.len() {
            let start = self.gaps[index].at.wrapping_add(growth);
            if let (Some(base), &GapKind::Label { label, alignment }) = (base, &self.gaps[index].kind)
                && alignment != Alignment::None
            {
                let length =
                    self.gaps[self.labels[label as usize].1].end.saturating_sub(self.gaps[index].end);
                self.gaps[index].size =
                    padding((base as u32).wrapping_add(start) % CACHE_LINE, length, alignment);
            }
            let gap = &mut self.gaps[index];
            gap.end = start + gap.size;
            growth = growth.wrapping_add(gap.size).wrapping_sub(gap.reserved);
        }
    }

    /// Distances only shrink from here on, so a jump that is short enough now stays so.
    fn shorten_jumps(&mut self) -> bool {
        let mut shortened_any = false;
        for index in 0..self.gaps.len() {
            let gap = &self.gaps[index];
            if let GapKind::Jump { encoding, target: Destination::Label(label), .. } = gap.kind
                && gap.size != target::SHORT_JUMP_BYTES
                && table::has_short_jump(encoding)
                && target::short_jump_reaches(gap.distance_to(self.address_of(label).into()))
            {
                self.gaps[index].size = target::SHORT_JUMP_BYTES;
                shortened_any = true;
            }
        }
        shortened_any
    }

    /// Turns `straight`, which it may change, into the finished code.
    pub fn finish(&mut self, straight: &mut [u8], placement: Placement, code: &mut Code) {
        self.measure(None);
        if !self.labels.is_empty() {
            for _ in 0..SHORTENING_ROUNDS {
                if !self.shorten_jumps() {
                    break;
                }
                self.measure(None);
            }
            if placement.align_loops {
                self.measure(Some(placement.address));
            }
        }

        code.bytes.clear();
        code.calls.clear();
        let mut copied = 0;
        for gap in &self.gaps {
            let reserved = gap.at as usize..(gap.at + gap.reserved) as usize;
            let GapKind::Jump { encoding, operands, target } = gap.kind else {
                if gap.size > 0 {
                    code.bytes.extend_from_slice(&straight[copied..reserved.start]);
                    target::pad(&mut code.bytes, gap.size as usize);
                    copied = reserved.end;
                }
                continue;
            };
            let destination = match target {
                Destination::Label(label) => self.address_of(label) as usize,
                outside => (placement.resolve)(outside).wrapping_sub(placement.address),
            };
            if let Destination::Entry(entry) = target {
                code.calls.push((gap.end, entry));
            }
            let (distance, short) = (gap.distance_to(destination as i64), gap.size < gap.reserved);
            if table::is_jump(encoding) && !short {
                target::set_jump_distance(&mut straight[reserved], distance);
            } else {
                code.bytes.extend_from_slice(&straight[copied..reserved.start]);
                table::encode(
                    encoding,
                    &Operands { offset: distance as i32, short, ..operands },
                    &mut code.bytes,
                );
                copied = reserved.end;
            }
        }
        code.bytes.extend_from_slice(&straight[copied..]);
        if !self.labels.is_empty() {
            self.move_steps(code);
        }
    }

    /// Turns the steps' offsets in the straight code into offsets in the finished code.
    fn move_steps(&self, code: &mut Code) {
        let (mut gaps, mut growth) = (self.gaps.iter().peekable(), 0u32);
        for (number, range) in (0..).zip(&mut code.steps) {
            range.start = range.start.wrapping_add(growth);
            while let Some(gap) = gaps.next_if(|gap| gap.step == number) {
                growth = growth.wrapping_add(gap.size).wrapping_sub(gap.reserved);
                if matches!(gap.kind, GapKind::Label { .. }) {
                    range.start = gap.end;
                }
            }
            range.end = range.end.wrapping_add(growth);
        }
    }
}

/// The padding before a loop of `length` bytes that would start `offset` bytes into a cache line.
fn padding(offset: u32, length: u32, alignment: Alignment) -> u32 {
    let (near, next_line) = (offset.next_multiple_of(LOOP_ALIGNMENT), offset.next_multiple_of(CACHE_LINE));
    let start = match alignment {
        // Its length includes the most padding that a loop within it can get.
        Alignment::OuterLoop if length <= LONGEST_ON_NEW_LINE + CACHE_LINE => next_line,
        Alignment::InnermostLoop if length > LONGEST_ON_NEW_LINE => near,
        Alignment::InnermostLoop if near + length <= CACHE_LINE => near,
        Alignment::InnermostLoop => next_line,
        Alignment::OuterLoop | Alignment::None => offset,
    };
    start - offset
}
