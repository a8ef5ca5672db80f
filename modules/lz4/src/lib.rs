//! LZ4 blocks, which lz4hc writes too.

#![no_std]

use shared::{Failure, between};

shared::trap_on_panic!();

#[unsafe(no_mangle)]
pub extern "C" fn lz4(from: usize, length: usize, to: usize, room: usize) -> isize {
    between((from, length), (to, room), |input, output| {
        lz4_flex::block::decompress_into(input, output).map_err(|_| Failure::Damaged)
    })
}
