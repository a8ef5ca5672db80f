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

fn all<J: Json>() -> Vec<Codec<J>> {
    vec![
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

/// The most codecs that one chain takes from an array's metadata.
const MAX_ELEMENT_CODECS: usize = 32;

/// Splits a list of `{ name, configuration }`.
pub fn entries<J: Json>(list: &J) -> Result<Vec<(Codec<J>, Option<J>)>> {
    let length = config::list(list, "the list of codecs", usize::MAX)?;
    let mut names = Vec::new();
    all::<J>().iter().for_each(|codec| names.push(codec.name));
    let (mut entries, mut counted) = (Vec::new(), 0);
    for position in 0..length {
        let entry = list.at(position);
        // A parameter beside the configuration would otherwise leave its default in force.
        Members::new(Some(&entry), "a codec", &["name", "configuration", "must_understand"])?;
        let name = entry.get("name").ok_or_else(|| error!(InvalidConfig, "a codec has no name"))?;
        let codec = all().swap_remove(config::choice(&name, "a codec's name", &names)?);
        // The adapter puts up to two private codecs in front.
        counted += usize::from(codec.save.is_some() || position >= 2);
        if counted > MAX_ELEMENT_CODECS {
            config::list(list, "the list of codecs", MAX_ELEMENT_CODECS)?;
        }
        entries.push((codec, entry.get("configuration")));
    }
    Ok(entries)
}
