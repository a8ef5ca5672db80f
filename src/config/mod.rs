//! Reading configurations.
//!
//! A configuration is read in place through [`Json`] and never copied, so no input can make the
//! reader recurse, and memory goes only to what was accepted.

pub mod scalar;

use std::fmt;

use crate::error::{Error, Result, error};
use crate::types::DataType;
use crate::value::Value;

/// The top level of a JSON value.
#[derive(Clone, Debug, PartialEq)]
pub enum View {
    Null,
    Bool(bool),
    Number(f64),
    /// An integer that is known to have all its digits: a bigint.
    Integer(i128),
    Text(String),
    List(usize),
    Object,
    /// Something that JSON cannot hold, such as a function.
    Other,
}

/// A handle on a JSON value that lives elsewhere.
pub trait Json: Sized + 'static {
    fn view(&self) -> View;
    /// An item of a list.
    fn at(&self, index: usize) -> Self;
    /// A member of an object.
    fn get(&self, key: &str) -> Option<Self>;
    /// The list of an object's keys.
    fn keys(&self) -> Self;

    /// A new value. Lists and objects start empty.
    fn new(view: View) -> Self;
    fn push(&self, item: Self);
    fn set(&self, key: &str, member: Self);

    #[inline(never)]
    fn is(&self, view: &View) -> bool {
        self.view() == *view
    }

    #[inline(never)]
    fn object() -> Self {
        Self::new(View::Object)
    }

    #[inline(never)]
    fn list() -> Self {
        Self::new(View::List(0))
    }

    #[inline(never)]
    fn text(text: &str) -> Self {
        Self::new(View::Text(text.into()))
    }

    /// Appends to a list, and returns it.
    #[inline(never)]
    fn and(self, item: Self) -> Self {
        self.push(item);
        self
    }

    #[inline(never)]
    fn one(item: Self) -> Self {
        Self::new(View::List(0)).and(item)
    }

    fn pair(first: Self, second: Self) -> Self {
        Self::one(first).and(second)
    }
}

impl fmt::Display for View {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => out.write_str("null"),
            Self::Bool(flag) => out.write_str(if *flag { "true" } else { "false" }),
            Self::Number(number) => Value::Float(*number).fmt(out),
            Self::Integer(integer) => Value::Int(*integer).fmt(out),
            Self::Text(text) => write!(out, "\"{text}\""),
            Self::List(length) => write!(out, "a list of {length}"),
            Self::Object => out.write_str("an object"),
            Self::Other => out.write_str("a value that JSON cannot hold"),
        }
    }
}

pub fn wrong<T>(what: &str, expected: &str, found: &View) -> Result<T> {
    Err(mistake(what, expected, found))
}

#[inline(never)]
fn mistake(what: &str, expected: &str, found: &View) -> Error {
    error!(InvalidConfig, "{what} must be {expected}, but is {found}")
}

/// The length of a list.
pub fn list(json: &impl Json, what: &str, limit: usize) -> Result<usize> {
    match json.view() {
        View::List(length) if length <= limit => Ok(length),
        View::List(length) => {
            Err(error!(InvalidConfig, "{what} has {length} entries; the limit is {limit}"))
        }
        other => wrong(what, "a list", &other),
    }
}

#[inline(never)]
pub fn text(json: &impl Json, what: &str) -> Result<String> {
    match json.view() {
        View::Text(text) => Ok(text),
        other => wrong(what, "a string", &other),
    }
}

/// The position of a string among `names`.
pub fn choice(json: &impl Json, what: &str, names: &[&str]) -> Result<usize> {
    let found = json.view();
    let position = names.iter().position(|name| matches!(&found, View::Text(text) if text == name));
    position.map_or_else(|| wrong(what, &format!("one of {}", Listed(names)), &found), Ok)
}

/// A type given by its Zarr name or in NumPy's spelling.
pub fn spelled_type(json: &impl Json, what: &str) -> Result<DataType> {
    DataType::spelled(&text(json, what)?)
}

/// An object whose keys have been checked. An absent object has no members.
pub struct Members<'a, J>(Option<&'a J>);

impl<'a, J: Json> Members<'a, J> {
    pub fn new(json: Option<&'a J>, what: &str, known: &[&str]) -> Result<Self> {
        if let Some(object) = json {
            if !object.is(&View::Object) {
                return wrong(what, "an object", &object.view());
            }
            let keys = object.keys();
            for index in 0..list(&keys, what, usize::MAX)? {
                let key = text(&keys.at(index), "a key")?;
                if !known.contains(&key.as_str()) {
                    return Err(error!(
                        InvalidConfig,
                        "{what} has the unknown key \"{key}\"; it takes {}",
                        Listed(known)
                    ));
                }
            }
        }
        Ok(Self(json))
    }

    #[inline(never)]
    pub fn get(&self, key: &str) -> Option<J> {
        self.0?.get(key)
    }

    pub fn required(&self, key: &str) -> Result<J> {
        self.get(key).ok_or_else(|| error!(InvalidConfig, "the configuration needs \"{key}\""))
    }
}

struct Listed<'a>(&'a [&'a str]);

impl fmt::Display for Listed<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (position, name) in self.0.iter().enumerate() {
            write!(out, "{}{name}", if position == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}
