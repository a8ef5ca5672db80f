//! [`Json`] over `serde_json`, standing in for JavaScript's values.

use std::cell::RefCell;

use serde_json::{Value, json};
use zarr_scale_offset::{Json, View};

#[derive(Debug)]
pub struct Node(pub RefCell<Value>);

impl From<Value> for Node {
    fn from(value: Value) -> Self {
        Self(RefCell::new(value))
    }
}

impl Json for Node {
    fn view(&self) -> View {
        match &*self.0.borrow() {
            Value::Null => View::Null,
            Value::Bool(flag) => View::Bool(*flag),
            Value::Number(number) => View::Number(number.as_f64().unwrap()),
            Value::String(text) => View::Text(text.clone()),
            Value::Array(items) => View::List(items.len()),
            Value::Object(_) => View::Object,
        }
    }

    fn at(&self, index: usize) -> Self {
        self.0.borrow()[index].clone().into()
    }

    fn get(&self, key: &str) -> Option<Self> {
        self.0.borrow().get(key).cloned().map(Self::from)
    }

    fn keys(&self) -> Self {
        json!(self.0.borrow().as_object().unwrap().keys().collect::<Vec<_>>()).into()
    }

    fn new(view: View) -> Self {
        Self::from(match view {
            View::Number(number) => json!(number),
            View::Text(text) => json!(text),
            View::List(_) => json!([]),
            View::Object => json!({}),
            other => panic!("the crate never writes {other}"),
        })
    }

    fn push(&self, item: Self) {
        self.0.borrow_mut().as_array_mut().unwrap().push(item.0.into_inner());
    }

    fn set(&self, key: &str, member: Self) {
        self.0.borrow_mut()[key] = member.0.into_inner();
    }
}

pub fn scale_offset(offset: impl Into<Value>, scale: impl Into<Value>) -> Value {
    json!({"name": "scale_offset", "configuration": {"offset": offset.into(), "scale": scale.into()}})
}

/// A `cast_value` with further members of its configuration.
pub fn cast(data_type: &str, mut configuration: Value) -> Value {
    configuration["data_type"] = json!(data_type);
    json!({"name": "cast_value", "configuration": configuration})
}

pub fn nan_code(code: i64) -> Value {
    json!({"scalar_map": {"encode": [["NaN", code]], "decode": [[code, "NaN"]]}})
}

pub fn filter(id: &str, configuration: Value) -> Value {
    json!({"name": format!("numcodecs.{id}"), "configuration": configuration})
}

/// A list of the CF codec alone.
pub fn cf(stored: &str, result: &str, mut attributes: Value) -> Value {
    attributes["storedType"] = json!(stored);
    attributes["dataType"] = json!(result);
    json!([{"name": "cf", "configuration": attributes}])
}
