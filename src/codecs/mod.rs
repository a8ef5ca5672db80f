//! The front ends: each reads its configuration and lowers it to steps.
//!
//! A codec is a module with a `codec()`, and its line in [`all`].

mod astype;
mod bitround;
pub mod cast_value;
pub mod cf;
mod codec;
mod convert;
mod legacy;
mod quantize;
pub mod scale_offset;
mod steps;

use codec::Codec;
pub use codec::FillRule;

use crate::config::{self, Json, Members};
use crate::error::{Result, error};

const fn all<J: Json>() -> &'static [Codec<J>] {
    const {
        &[
            scale_offset::codec(),
            cast_value::codec(),
            legacy::codec(),
            astype::codec(),
            quantize::codec(),
            bitround::codec(),
            cf::codec(),
            convert::codec(),
        ]
    }
}

/// The most codecs that one chain takes from an array's metadata.
const MAX_ELEMENT_CODECS: usize = 32;

/// The length of a list of codecs.
pub fn count<J: Json>(list: &J) -> Result<usize> {
    let length = config::list(list, "the list of codecs", usize::MAX)?;
    // The adapter puts up to two private codecs in front.
    let is_private = |at: &usize| split(&list.at(*at)).is_ok_and(|(codec, _)| codec.save.is_none());
    if length > MAX_ELEMENT_CODECS
        && length - (0..2).filter(is_private).count() > MAX_ELEMENT_CODECS
    {
        return config::list(list, "the list of codecs", MAX_ELEMENT_CODECS);
    }
    Ok(length)
}

/// Splits a `{ name, configuration }`.
pub fn split<J: Json>(entry: &J) -> Result<(&'static Codec<J>, Option<J>)> {
    // A parameter beside the configuration would otherwise leave its default in force.
    Members::new(Some(entry), "a codec", &["name", "configuration", "must_understand"])?;
    let name = entry.get("name").ok_or_else(|| error!(InvalidConfig, "a codec has no name"))?;
    let name = config::text(&name, "a codec's name")?;
    let Some(codec) = all().iter().find(|codec| codec.name == name) else {
        return Err(error!(InvalidConfig, "a chain cannot run the codec \"{name}\""));
    };
    Ok((codec, entry.get("configuration")))
}
