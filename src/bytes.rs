//! Little-endian elements in a slice of bytes, as bits.

#[inline(always)]
pub fn load_bits(bytes: &[u8], size: usize, index: usize) -> u64 {
    match size {
        1 => bytes[index].into(),
        2 => u16::from_le_bytes(bytes.as_chunks().0[index]).into(),
        4 => u32::from_le_bytes(bytes.as_chunks().0[index]).into(),
        _ => u64::from_le_bytes(bytes.as_chunks().0[index]),
    }
}

#[inline(always)]
pub fn store_bits(bytes: &mut [u8], size: usize, index: usize, bits: u64) {
    match size {
        1 => bytes[index] = bits as u8,
        2 => bytes.as_chunks_mut().0[index] = (bits as u16).to_le_bytes(),
        4 => bytes.as_chunks_mut().0[index] = (bits as u32).to_le_bytes(),
        _ => bytes.as_chunks_mut().0[index] = bits.to_le_bytes(),
    }
}
