//! What a codec provides, and what it lowers to.

use crate::config::{self, Json, Members, View};
use crate::error::{Result, error};
use crate::step::{Origin, Step};
use crate::types::DataType;

/// Fills the last argument from a configuration that was accepted between these two types.
type Save<J> = fn(&J, DataType, DataType, &J) -> Result<()>;

pub struct Codec<J> {
    pub name: &'static str,
    pub origin: &'static Origin,
    /// Reads a configuration, for data of the given type.
    pub lower: fn(Option<&J>, DataType) -> Result<Lowered>,
    /// `None` for a private codec, which is never in an array's metadata.
    pub save: Option<Save<J>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FillRule {
    Encoded,
    PassedOn,
}

pub struct Lowered {
    pub encoded_type: DataType,
    /// An error here makes the array read-only.
    pub encode: Result<Vec<Step>>,
    pub decode: Vec<Step>,
    pub fill: FillRule,
    /// Whether encoding a decoded element may store another value than the one that was read.
    pub may_drift: bool,
    /// Whether some encoded values mean "missing", so that later codecs must not round.
    pub has_mask: bool,
    /// Why decoding a chunk and encoding it again would damage it.
    pub unsafe_to_rewrite: Option<&'static str>,
}

impl Lowered {
    pub fn new(to: DataType, encode: Result<Vec<Step>>, decode: Vec<Step>, fill: FillRule) -> Self {
        let (may_drift, has_mask, unsafe_to_rewrite) = (false, false, None);
        Self { encoded_type: to, encode, decode, fill, may_drift, has_mask, unsafe_to_rewrite }
    }
}

impl<J: Json> Codec<J> {
    pub fn lower(&self, configuration: Option<&J>, data_type: DataType) -> Result<Lowered> {
        let blame = |error| self.origin.blame(error);
        let lowered = (self.lower)(configuration, data_type).map_err(blame)?;
        Ok(Lowered { encode: lowered.encode.map_err(blame), ..lowered })
    }

    /// The entry to save for a configuration that [`Self::lower`] accepted.
    pub fn canonical(&self, given: Option<&J>, from: DataType, to: DataType) -> Result<J> {
        let Some(save) = self.save else {
            return Err(error!(InvalidConfig, "\"{}\" is not a codec to save", self.name));
        };
        let saved = J::object();
        given.map_or(Ok(()), |given| save(given, from, to, &saved))?;
        Ok(entry(self.name, saved))
    }
}

/// Joins a `{ name, configuration }`, leaving an empty configuration out.
pub fn entry<J: Json>(name: &str, configuration: J) -> J {
    let entry = J::object();
    entry.set("name", J::text(name));
    if !configuration.keys().is(&View::List(0)) {
        entry.set("configuration", configuration);
    }
    entry
}

/// Saves a numcodecs configuration as it was given, but for `id` and what is null.
pub fn save_as_given<J: Json>(given: &J, _: DataType, _: DataType, saved: &J) -> Result<()> {
    let keys = given.keys();
    for index in 0..config::list(&keys, "", usize::MAX)? {
        let key = config::text(&keys.at(index), "")?;
        if let Some(member) = given.get(&key).filter(|x| !x.is(&View::Null) && key != "id") {
            saved.set(&key, member);
        }
    }
    Ok(())
}

/// A type in a numcodecs configuration, where `None` means "not given".
pub fn type_or<J: Json>(members: &Members<J>, key: &str, default: DataType) -> Result<DataType> {
    let given = members.get(key).filter(|given| !given.is(&View::Null));
    given.map_or(Ok(default), |given| config::spelled_type(&given, key))
}

/// NumPy would reinterpret the bytes of data that has another type than its filter says.
pub fn expect_type<J: Json>(members: &Members<J>, key: &str, data_type: DataType) -> Result<()> {
    let given = type_or(members, key, data_type)?;
    if given != data_type {
        return Err(error!(
            InvalidConfig,
            "{key} is {given}, but the data here is {data_type}; make them agree"
        ));
    }
    Ok(())
}
