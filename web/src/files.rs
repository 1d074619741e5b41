//! `wasd fit` on a file's bytes.

#![allow(
    clippy::missing_errors_doc,
    reason = "each function throws the command line's own message"
)]

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use wasd::table::{self, Decimal, Format, Loaded, Reader, Selection};
use wasd::text::Table;
use wasd::{Adversary, Holdout, Loss, Options, Tolerances};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"
/** The options of `wasd fit` of the same names. */
export interface Choice {
  target: string;
  features?: string[];
  /** Pairs of a column and a width such as "0.5", "2%" or "30+3%". With none, the adversary is the default. */
  tolerances?: [string, string][];
  missing?: string[];
  decimal?: "point" | "comma";
  loss?: "squared" | "logistic";
  holdOutLast?: boolean;
}

export interface Contents {
  rows: number;
  features: string[];
  /** Columns and rows that were left out. */
  notes: string[];
}

export interface Table {
  header: string[];
  rows: string[][];
}

export interface Fit {
  notes: string[];
  /** Absent if there are too few rows to hold any out. */
  comparison?: { caption: string; table: Table; verdict: string[] };
  /** The model file. */
  model: string;
}
"#;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Choice {
    target: String,
    features: Option<Vec<String>>,
    tolerances: Vec<(String, String)>,
    missing: Vec<String>,
    decimal: Option<Decimal>,
    loss: Loss,
    hold_out_last: bool,
}

impl Choice {
    fn load(&self, bytes: &[u8]) -> wasd::Result<Loaded> {
        let format =
            Format { missing: self.missing.clone(), decimal: self.decimal, ..Format::default() };
        table::load(
            bytes,
            &format,
            &Selection { features: self.features.clone(), ..Selection::target(&self.target) },
        )
    }

    fn adversary(&self) -> wasd::Result<Adversary> {
        let parse =
            |(name, width): &(String, String)| Ok((name.clone(), Tolerances::parse_width(width)?));
        let tolerances = self.tolerances.iter().map(parse).collect::<wasd::Result<Vec<_>>>()?;
        Ok(if tolerances.is_empty() {
            Adversary::default()
        } else {
            Adversary::Tolerances(Tolerances(tolerances))
        })
    }
}

#[derive(Serialize)]
struct Contents<'a> {
    rows: usize,
    features: Vec<&'a str>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Fit {
    notes: Vec<String>,
    comparison: Option<Comparison>,
    model: String,
}

#[derive(Serialize)]
struct Comparison {
    caption: String,
    table: Table,
    verdict: Vec<String>,
}

/// The names of the columns of a CSV, TSV, gzip or xlsx file.
#[wasm_bindgen]
pub fn columns(bytes: &[u8]) -> Result<Vec<String>, JsError> {
    Ok(Reader::open(bytes, &Format::default(), &[])?.names().to_vec())
}

/// Reads the whole file, and says what a fit would use.
#[wasm_bindgen(unchecked_return_type = "Contents")]
pub fn inspect(
    bytes: &[u8],
    #[wasm_bindgen(unchecked_param_type = "Choice")] choice: JsValue,
) -> Result<JsValue, JsError> {
    let Loaded { data, notes } = serde_wasm_bindgen::from_value::<Choice>(choice)?.load(bytes)?;
    let features = data.features().iter().map(|feature| feature.name.as_str()).collect();
    Ok(serde_wasm_bindgen::to_value(&Contents { rows: data.rows(), features, notes })?)
}

/// Trains on all rows, then compares models on held-out ones. `progress` hears the steps done,
/// and those expected, which grow as each run starts.
#[wasm_bindgen(unchecked_return_type = "Fit")]
pub fn fit(
    bytes: &[u8],
    #[wasm_bindgen(unchecked_param_type = "Choice")] choice: JsValue,
    #[wasm_bindgen(unchecked_param_type = "(done: number, expected: number) => void")]
    progress: js_sys::Function,
) -> Result<JsValue, JsError> {
    let choice: Choice = serde_wasm_bindgen::from_value(choice)?;
    let options =
        Options { adversary: choice.adversary()?, loss: choice.loss, ..Options::default() };
    let Loaded { data, notes } = choice.load(bytes)?;
    LISTENER.set(Some((progress, 0, 0)));

    let mut model = Vec::new();
    wasd::play(&data.all(), &options, false, &Listener)?.model.write(&mut model)?;
    let holdout = if choice.hold_out_last { Holdout::Last } else { Holdout::Random };
    let mut comparison = None;
    if let Some(split) = holdout(Holdout::USUAL_SHARE).split(&data, options.seed) {
        let found = split.compare(&options, &Listener)?;
        comparison = Some(Comparison {
            caption: split.caption(&found),
            table: found.table(),
            verdict: found.verdict(),
        });
    }
    Ok(serde_wasm_bindgen::to_value(&Fit { notes, comparison, model: String::from_utf8(model)? })?)
}

/// A model file as a C99 header.
#[wasm_bindgen(js_name = cHeader)]
pub fn c_header(model: &str) -> Result<String, JsError> {
    Ok(wasd::export::c_header(&wasd::Model::read(model.as_bytes())?, "wasd")?)
}

thread_local! {
    /// The page's function, with the steps done and expected. It cannot be shared between
    /// threads, as a `Progress` must, but a module has only the one.
    static LISTENER: RefCell<Option<(js_sys::Function, u64, u64)>> = const { RefCell::new(None) };
}

struct Listener;

impl Listener {
    fn tell(done: u64, expected: u64) {
        let state = LISTENER.with_borrow_mut(|state| {
            let state = state.as_mut()?;
            (state.1, state.2) = (state.1 + done, state.2 + expected);
            Some(state.clone())
        });
        if let Some((function, done, expected)) = state {
            // A listener that throws does not spoil the fit.
            let _ =
                function.call2(&JsValue::NULL, &(done as f64).into(), &(expected as f64).into());
        }
    }
}

impl wasd::Progress for Listener {
    fn expect(&self, steps: u64) {
        Self::tell(0, steps);
    }

    fn advance(&self, steps: u64) {
        Self::tell(steps, 0);
    }
}
