//! The one error type. It becomes `CodecError` in JavaScript.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidConfig,
    UnsupportedDataType,
    OutOfRange,
    Inexact,
    NotFinite,
    InvalidInput,
}

#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    pub message: String,
    pub codec: Option<&'static str>,
    /// The position of the bad element in the slice that was being converted.
    pub index: Option<u32>,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(code: Code, message: String) -> Self {
        Self { code, message, codec: None, index: None }
    }

    pub(crate) fn in_codec(self, codec: &'static str) -> Self {
        Self { codec: Some(codec), ..self }
    }

    pub(crate) fn at(self, index: usize) -> Self {
        Self { index: Some(index as u32), ..self }
    }

    pub(crate) fn with_code(self, code: Code) -> Self {
        Self { code, ..self }
    }
}

/// Builds an [`Error`] from the name of a [`Code`] and a format string.
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::Error::new($crate::Code::$code, format!($($message)+))
    };
}
pub(crate) use error;
