//! JavaScript values as [`Json`]. The adapter passes only plain data, so nothing here can throw.

use js_sys::{Array, JsString, Object, Reflect};
use wasm_bindgen::{JsCast, JsValue};

use crate::config::{Json, View};
use crate::decimal::to_number;

/// No valid string is longer, and a longer one is never copied whole.
const MAX_TEXT: u32 = 1024;

impl Json for JsValue {
    fn view(&self) -> View {
        if let Some(number) = self.as_f64() {
            View::Number(number)
        } else if let Some(text) = self.dyn_ref::<JsString>() {
            View::Text(if text.length() > MAX_TEXT {
                String::from(text.slice(0, 40)) + "…"
            } else {
                text.into()
            })
        } else if let Some(list) = self.dyn_ref::<Array>() {
            View::List(list.length() as usize)
        } else if self.is_bigint() {
            i128::try_from(self.clone())
                .map_or_else(|big| View::Number(to_number(&big)), View::Integer)
        } else if let Some(flag) = self.as_bool() {
            View::Bool(flag)
        } else if self.is_null() {
            View::Null
        } else if self.is_object() {
            View::Object
        } else {
            View::Other
        }
    }

    fn at(&self, index: usize) -> Self {
        self.unchecked_ref::<Array>().get(index as u32)
    }

    fn get(&self, key: &str) -> Option<Self> {
        Reflect::get(self, &key.into()).ok().filter(|member| !member.is_undefined())
    }

    fn keys(&self) -> Self {
        Object::keys(self.unchecked_ref::<Object>()).into()
    }

    fn new(view: View) -> Self {
        match view {
            View::Number(number) => number.into(),
            View::Integer(integer) => integer.into(),
            View::Bool(flag) => flag.into(),
            View::Text(text) => text.into(),
            View::List(_) => Array::new().into(),
            View::Object => Object::new().into(),
            View::Null | View::Other => Self::NULL,
        }
    }

    fn push(&self, item: Self) {
        self.unchecked_ref::<Array>().push(&item);
    }

    fn set(&self, key: &str, member: Self) {
        // Setting a member of a new, plain object cannot fail.
        let _ = Reflect::set(self, &key.into(), &member);
    }
}
