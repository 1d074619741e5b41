//! What a fit found, in words and as JSON.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};
use wasd::text::counted;
use wasd::{Comparison, Dataset, Gap, Model, Split};

pub struct Findings<'a> {
    pub data: &'a Dataset,
    pub model: Model,
    pub saved: &'a Path,
    pub is_line: bool,
    pub gap: Option<Gap>,
    pub tested: Option<Tested<'a>>,
}

/// Other models, on rows that they have not seen.
pub struct Tested<'a> {
    pub split: Split<'a>,
    pub comparison: Comparison,
    pub sweep: Option<Comparison>,
}

impl Findings<'_> {
    pub fn text(&self) -> Result<String, std::fmt::Error> {
        let Self { data, model, saved, .. } = self;
        let mut text = String::new();
        if let Some(Tested { split, comparison, .. }) = &self.tested {
            writeln!(text, "{}:\n\n{}", split.caption(comparison), comparison.table())?;
            writeln!(
                text,
                "{}",
                comparison
                    .verdict()
                    .iter()
                    .fold(String::new(), |all, sentence| all + sentence + "\n")
            )?;
        }
        if let Some(sweep) = self.tested.as_ref().and_then(|tested| tested.sweep.as_ref()) {
            writeln!(
                text,
                "Trained for other budgets, under the same attack:\n\n{}",
                sweep.table()
            )?;
        }
        if let Some(gap) = self.gap {
            writeln!(text, "{}r_m is from {}.\n", gap.table(), Gap::LEARNER_METHOD)?;
        }
        let (features, rows) = (counted(data.features().len(), "feature"), data.rows());
        let (saved, rows) = (saved.display(), format!("all {rows} rows of {features}"));
        if self.is_line {
            write!(text, "Saved {saved}: the linear fit of {rows}.")?;
        } else {
            write!(text, "Saved {saved}: trained on {rows} against {}.", model.adversary())?;
        }
        Ok(text)
    }

    pub fn json(&self) -> Value {
        let Self { data, model, saved, .. } = self;
        let features: Vec<_> = model.features().iter().map(|feature| &feature.name).collect();
        let mut json = json!({
            "model": saved.display().to_string(),
            "rows": data.rows(),
            "features": features,
            "target": model.target().name,
            "adversary": model.adversary(),
        });
        if let Some(Tested { split, comparison, .. }) = &self.tested {
            json["test_rows"] = split.test.len().into();
            json["models"] = comparison.json();
            json["verdict"] = comparison.verdict().into();
        }
        if let Some(sweep) = self.tested.as_ref().and_then(|tested| tested.sweep.as_ref()) {
            json["sweep"] = sweep.json();
        }
        if let Some(gap) = self.gap {
            for (key, figure) in [
                ("value", gap.value),
                ("gap", gap.total()),
                ("adversary_gain", gap.adversary_gain),
                ("learner_gain", gap.learner_gain),
                ("r_a", gap.r_a()),
                ("r_m", gap.r_m()),
            ] {
                json[key] = figure.into();
            }
            json["r_m_method"] = Gap::LEARNER_METHOD.into();
        }
        json
    }
}
