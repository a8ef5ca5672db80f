//! A one-byte source has 256 possible results, so one table serves any chain.
//!
//! For float8 stored values, entry 0x3c holds whatever the scalar path makes of 0x3c, and each
//! element costs one look-up. A run stops before the first group of four with a refused byte.

use crate::program::Program;

pub struct Table {
    results: Box<[u64; 256]>,
    /// The bytes that the chain refuses, if there are any.
    refused: Option<Box<[bool; 256]>>,
}

impl Table {
    pub fn new(program: Program) -> Self {
        let (mut results, mut refused) = (Box::new([0; 256]), Box::new([false; 256]));
        for byte in 0..256 {
            match program.try_element(byte as u64) {
                Some(bits) => results[byte] = bits,
                None => refused[byte] = true,
            }
        }
        Self { results, refused: refused.contains(&true).then_some(refused) }
    }

    /// Returns how many elements it converted.
    pub fn run(&self, input: &[u8], output: &mut [u8], to_size: usize) -> usize {
        let groups = input.as_chunks::<4>().0;
        let accepted = self.refused.as_ref().and_then(|refused| {
            let at = |byte: u8| refused[usize::from(byte)];
            groups.iter().position(|&[a, b, c, d]| at(a) | at(b) | at(c) | at(d))
        });
        let groups = &groups[..accepted.unwrap_or(groups.len())];
        match to_size {
            1 => self.look_up::<1>(groups, output),
            2 => self.look_up::<2>(groups, output),
            4 => self.look_up::<4>(groups, output),
            _ => self.look_up::<8>(groups, output),
        }
        groups.len() * 4
    }

    fn look_up<const SIZE: usize>(&self, groups: &[[u8; 4]], output: &mut [u8]) {
        let results = &*self.results;
        let at = |byte: u8, slot: &mut [u8; SIZE]| {
            *slot = results[usize::from(byte)].to_le_bytes().as_chunks().0[0];
        };
        let slots = output.as_chunks_mut::<SIZE>().0.as_chunks_mut::<4>().0;
        for (&[a, b, c, d], [first, second, third, fourth]) in groups.iter().zip(slots) {
            at(a, first);
            at(b, second);
            at(c, third);
            at(d, fourth);
        }
    }
}
