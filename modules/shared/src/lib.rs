//! What every module has beside its codec: one reused buffer, and unshuffling.
//!
//! JavaScript copies bytes into the buffer, names parts of it by their offsets, and
//! reads the result in place. `js/wasm/module.ts` is the other side.

#![no_std]

extern crate alloc;

pub mod unshuffle;

use alloc::vec::Vec;
use core::cell::RefCell;

#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// For a module without `std`, which has a handler of its own.
#[macro_export]
macro_rules! trap_on_panic {
    () => {
        #[panic_handler]
        fn trap(_: &core::panic::PanicInfo) -> ! {
            core::arch::wasm32::unreachable()
        }
    };
}

/// State that lives as long as the instance.
pub struct Global<T>(pub RefCell<T>);

// SAFETY: these modules are built without atomics, so an instance has one thread.
unsafe impl<T> Sync for Global<T> {}

static BUFFER: Global<Vec<u8>> = Global(RefCell::new(Vec::new()));

/// Why there is no result. It crosses the boundary in place of a length.
pub enum Failure {
    Damaged = -1,
    /// The stream holds more than the room that it was given.
    TooLong = -2,
}

/// The address of a buffer of at least `length` bytes, or zero if memory ran out. What it held
/// before may be lost.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> usize {
    let mut buffer = BUFFER.0.borrow_mut();
    if buffer.len() < length {
        *buffer = Vec::new();
        if buffer.try_reserve_exact(length).is_err() {
            return 0;
        }
        buffer.resize(length, 0);
    }
    buffer.as_mut_ptr().expose_provenance()
}

/// Runs `work` on two parts of the buffer, each a start and a length. Returns the number of bytes
/// that it wrote to the second, or a [`Failure`].
pub fn between(
    (from, from_length): (usize, usize),
    (to, to_length): (usize, usize),
    work: impl FnOnce(&mut [u8], &mut [u8]) -> Result<usize, Failure>,
) -> isize {
    let mut buffer = BUFFER.0.borrow_mut();
    let parts = buffer.get_disjoint_mut([from..from + from_length, to..to + to_length]);
    let outcome = parts.map_or(Err(Failure::Damaged), |[input, output]| work(input, output));
    outcome.map_or_else(|failure| failure as isize, usize::cast_signed)
}

#[unsafe(export_name = "unshuffleBytes")]
pub extern "C" fn unshuffle_bytes(from: usize, to: usize, length: usize, size: usize) -> isize {
    between((from, length), (to, length), |input, output| {
        unshuffle::bytes(input, output, size);
        Ok(length)
    })
}

/// Uses the input as scratch space.
#[unsafe(export_name = "unshuffleBits")]
pub extern "C" fn unshuffle_bits(from: usize, to: usize, length: usize, size: usize) -> isize {
    between((from, length), (to, length), |input, output| {
        unshuffle::bits(input, output, size);
        Ok(length)
    })
}
