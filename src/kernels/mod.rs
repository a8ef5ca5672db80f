//! Faster ways to the bits of [`Program::element`].
//!
//! No kernel words an error or settles a doubtful case. A fused kernel that meets anything
//! exceptional hands its block to the general kernel, which hands single elements to the scalar
//! path.

#[cfg(target_feature = "simd128")]
mod simd;
mod table;

use table::Table;

use crate::program::Program;

pub struct Kernel {
    #[cfg(target_feature = "simd128")]
    fused: Option<simd::Fused>,
    general: Option<General>,
}

enum General {
    Table(Table),
    #[cfg(target_feature = "simd128")]
    Staged(simd::Staged),
}

impl General {
    fn choose(program: &Program) -> Option<Self> {
        match program.from.size() {
            1 => Some(Self::Table(Table::new(program))),
            #[cfg(target_feature = "simd128")]
            _ => simd::Staged::new(program).map(Self::Staged),
            #[cfg(not(target_feature = "simd128"))]
            _ => None,
        }
    }
}

impl Kernel {
    /// Kernels take whole groups of this many elements. The scalar path takes the rest.
    pub const GROUP: usize = 16;

    pub fn choose(program: &Program) -> Self {
        Self {
            #[cfg(target_feature = "simd128")]
            fused: simd::Fused::new(program),
            general: General::choose(program),
        }
    }

    /// Converts as long a prefix as it can, and returns its length in elements.
    pub fn run(&self, program: &Program, input: &[u8], output: &mut [u8]) -> usize {
        let (from_size, to_size) = program.sizes();
        let count = input.len() / from_size / Self::GROUP * Self::GROUP;
        let (input, output) = (&input[..count * from_size], &mut output[..count * to_size]);
        #[cfg(target_feature = "simd128")]
        if self.fused.as_ref().is_some_and(|fused| fused.run(input, output)) {
            return count;
        }
        match &self.general {
            Some(General::Table(table)) => table.run(input, output, to_size),
            #[cfg(target_feature = "simd128")]
            Some(General::Staged(staged)) => staged.run(program, input, output),
            None => 0,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            #[cfg(target_feature = "simd128")]
            Self { fused: Some(_), .. } => "fused",
            Self { general: Some(General::Table(_)), .. } => "table",
            #[cfg(target_feature = "simd128")]
            Self { general: Some(General::Staged(_)), .. } => "staged",
            Self { general: None, .. } => "scalar",
        }
    }
}
