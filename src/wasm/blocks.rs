//! The two fixed blocks that arrays stream through, so that memory never grows with a chunk.

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

/// Both blocks together stay well inside a second-level cache.
const BLOCK_BYTES: usize = 64 * 1024;

#[repr(C, align(64))]
pub struct Blocks {
    pub input: [u8; BLOCK_BYTES],
    pub output: [u8; BLOCK_BYTES],
}

thread_local! {
    static BLOCKS: RefCell<Blocks> =
        const { RefCell::new(Blocks { input: [0; BLOCK_BYTES], output: [0; BLOCK_BYTES] }) };
}

pub fn with_blocks<T>(use_blocks: impl FnOnce(&mut Blocks) -> T) -> T {
    BLOCKS.with_borrow_mut(use_blocks)
}

/// The address of the input block. The output block follows it.
#[wasm_bindgen(js_name = blockAddress)]
pub fn block_address() -> usize {
    with_blocks(|blocks| std::ptr::from_mut(blocks).expose_provenance())
}

#[wasm_bindgen(js_name = blockBytes)]
pub fn block_bytes() -> usize {
    BLOCK_BYTES
}
