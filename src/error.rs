//! The one error type. It becomes `CodecError` in JavaScript.

use std::fmt::Arguments;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    InvalidConfig,
    UnsupportedDataType,
    OutOfRange,
    Inexact,
    NotFinite,
    InvalidInput,
}

impl Code {
    pub fn name(self) -> &'static str {
        match self {
            Self::InvalidConfig => "invalid_config",
            Self::UnsupportedDataType => "unsupported_data_type",
            Self::OutOfRange => "out_of_range",
            Self::Inexact => "inexact",
            Self::NotFinite => "not_finite",
            Self::InvalidInput => "invalid_input",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub code: Code,
    pub message: String,
    pub codec: Option<&'static str>,
    /// The position of the bad element in the slice that was being converted.
    pub index: Option<u32>,
}

/// Boxed, so that each `?` moves one pointer, which keeps the binary small.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(pub Box<Failure>);

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[inline(never)]
    pub(crate) fn new(code: Code, message: Arguments) -> Self {
        Self(Box::new(Failure {
            code,
            message: std::fmt::format(message),
            codec: None,
            index: None,
        }))
    }

    pub(crate) fn in_codec(mut self, codec: &'static str) -> Self {
        self.0.codec = Some(codec);
        self
    }

    pub(crate) fn at(mut self, index: usize) -> Self {
        self.0.index = Some(index as u32);
        self
    }

    pub(crate) fn with_code(mut self, code: Code) -> Self {
        self.0.code = code;
        self
    }

    /// The same failure, in other words.
    #[inline(never)]
    pub(crate) fn reworded(&self, message: Arguments) -> Self {
        let mut error = self.clone();
        error.0.message = std::fmt::format(message);
        error
    }
}

/// Builds an [`Error`] from the name of a [`Code`] and a format string.
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::Error::new($crate::Code::$code, format_args!($($message)+))
    };
}
pub(crate) use error;
