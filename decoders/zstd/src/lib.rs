//! Zstandard frames.

#![no_std]

use core::cell::RefCell;

use shared::{Failure, Global, between};
use structured_zstd::decoding::errors::FrameDecoderError;
use structured_zstd::decoding::{ContentChecksum, FrameDecoder};

/// Kept, because making its tables takes longer than a small chunk does.
static DECODER: Global<Option<FrameDecoder>> = Global(RefCell::new(None));

#[unsafe(no_mangle)]
pub extern "C" fn zstd(from: usize, length: usize, to: usize, room: usize) -> isize {
    between((from, length), (to, room), |input, output| {
        let mut kept = DECODER.0.borrow_mut();
        let decoder = kept.get_or_insert_with(FrameDecoder::new);
        decoder.set_content_checksum(ContentChecksum::Verify);
        decoder.decode_all(input, output).map_err(|error| match error {
            FrameDecoderError::TargetTooSmall => Failure::TooLong,
            _ => Failure::Damaged,
        })
    })
}
