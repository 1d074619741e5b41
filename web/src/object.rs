//! Settings from a JavaScript object.

use js_sys::{Array, Object};
use serde::de::DeserializeOwned;
use serde::de::value::MapDeserializer;
use serde_wasm_bindgen::{Deserializer, Error};
use wasm_bindgen::prelude::*;

/// Goes through the object's entries, leaving out `undefined` ones. Asking it for each known field,
/// as `serde_wasm_bindgen` does, would overlook a misspelt one.
pub fn read<T: DeserializeOwned>(object: &JsValue) -> Result<T, JsError> {
    let object =
        Object::try_from(object).ok_or_else(|| JsError::new("settings must be an object"))?;
    let entries = Object::entries(object).into_iter().map(JsValue::unchecked_into::<Array>);
    let given = entries
        .map(|entry| (entry.get(0), entry.get(1)))
        .filter(|(_, value)| !value.is_undefined());
    let given = given.map(|(name, value)| (Deserializer::from(name), Deserializer::from(value)));
    Ok(T::deserialize(MapDeserializer::<_, Error>::new(given))?)
}
