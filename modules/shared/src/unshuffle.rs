//! Undoing the byte and bit shuffles.
//!
//! A byte shuffle stores the first byte of every element, then the second, and so on. Three
//! elements of two bytes:
//!
//! ```text
//! stored  a0 b0 c0 | a1 b1 c1      result  a0 a1 | b0 b1 | c0 c1
//! ```
//!
//! A bit shuffle splits each of those planes again into eight rows, one for each bit. Bytes after
//! the last whole element are stored as they are.

use core::arch::wasm32::*;
use core::array;

pub fn bytes(input: &[u8], output: &mut [u8], size: usize) {
    let count = input.len() / size;
    let done = match size {
        2 => interleave::<2>(input, output),
        4 => interleave::<4>(input, output),
        8 => interleave::<8>(input, output),
        _ => 0,
    };
    for byte in 0..size {
        for element in done..count {
            output[element * size + byte] = input[byte * count + element];
        }
    }
    output[count * size..].copy_from_slice(&input[count * size..]);
}

/// Takes 16 elements at a time, and returns how many it took. Zipping the first half of the planes
/// with the second, once for each doubling of `SIZE`, brings each element's bytes together.
fn interleave<const SIZE: usize>(input: &[u8], output: &mut [u8]) -> usize {
    let count = input.len() / SIZE;
    let groups = count / 16;
    let planes: [_; SIZE] = array::from_fn(|byte| &input[byte * count..].as_chunks().0[..groups]);
    let targets = &mut output.as_chunks_mut::<16>().0.as_chunks_mut::<SIZE>().0[..groups];
    for (group, target) in targets.iter_mut().enumerate() {
        let mut vectors: [v128; SIZE] = array::from_fn(|byte| load(&planes[byte][group]));
        for _ in 0..SIZE.ilog2() {
            vectors = array::from_fn(|at| zip(vectors[at / 2], vectors[(SIZE + at) / 2])[at % 2]);
        }
        for (slot, vector) in target.iter_mut().zip(vectors) {
            store(slot, vector);
        }
    }
    groups * 16
}

#[inline(always)]
pub fn store(slot: &mut [u8; 16], vector: v128) {
    // SAFETY: the slot holds the 16 bytes written, and wasm stores need no alignment.
    unsafe { v128_store(slot.as_mut_ptr().cast(), vector) }
}

#[inline(always)]
pub fn load(bytes: &[u8; 16]) -> v128 {
    // SAFETY: the array holds the 16 bytes read, and wasm loads need no alignment.
    unsafe { v128_load(bytes.as_ptr().cast()) }
}

#[inline(always)]
fn zip(a: v128, b: v128) -> [v128; 2] {
    [
        i8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(a, b),
        i8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(a, b),
    ]
}

pub fn bits(input: &mut [u8], output: &mut [u8], size: usize) {
    let count = input.len() / size;
    // blosc leaves such a block unshuffled.
    if count == 0 || !count.is_multiple_of(8) {
        return output.copy_from_slice(input);
    }
    for plane in input.chunks_exact_mut(count).take(size) {
        transpose_bits(plane);
        bytes(plane, &mut output[..count], 8);
        plane.copy_from_slice(&output[..count]);
    }
    bytes(input, output, size);
}

/// Each column of the eight rows is a square of bits. Swapping its corners, of four, two and then
/// one bit a side, turns "bit k of eight elements" into "all bits of element k", and back.
pub fn transpose_bits(plane: &mut [u8]) {
    let row = plane.len() / 8;
    for (side, mask) in [(4, 0x0f), (2, 0x33), (1, 0x55)] {
        for pair in plane.chunks_exact_mut(2 * side * row) {
            let (upper, lower) = pair.split_at_mut(side * row);
            for (a, b) in upper.iter_mut().zip(lower) {
                let difference = ((*a >> side) ^ *b) & mask;
                *a ^= difference << side;
                *b ^= difference;
            }
        }
    }
}
