//! Settings from a JavaScript object.

use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = JSON, catch)]
    fn stringify(value: &JsValue) -> Result<Option<String>, JsValue>;
}

/// Goes by way of JSON, which drops `undefined` fields and shows misspelt ones. Reading the object
/// field by field would do neither.
pub fn read<T: DeserializeOwned>(object: &JsValue) -> Result<T, JsError> {
    let text = stringify(object).map_err(|_| JsError::new("settings must be plain data"))?;
    Ok(serde_json::from_str(text.as_deref().unwrap_or("{}"))?)
}
