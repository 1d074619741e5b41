use std::fmt::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};
use wasd::report::FitReport;
use wasd::table::Selection;
use wasd::text::counted;
use wasd::{
    Activation, Average, Comparison, Dataset, Gap, Holdout, Isa, Loss, Method, Model, Options,
    Precision, Split,
};

use crate::console::{self, Bar};
use crate::options::{Budget, Names, Reading, one_of, show_widths};
use crate::{Usage, files};

/// Train a robust model on a table, compare it with simpler ones, and save it
///
/// A fifth of the rows is held out to compare a linear fit, a plain network and the robust one.
/// The saved model is then trained on all rows. The default adversary is --radius 0.03.
#[derive(Args)]
#[command(
    after_help = "Example: wasd fit log.csv --target ppm --tolerance temp=0.5,cell=2% --out model.json"
)]
pub struct Fit {
    /// A CSV, TSV, gzip or xlsx file; - for standard input
    data: PathBuf,
    /// The column to predict
    #[arg(long, value_name = "COL")]
    target: String,
    /// Where to save the model
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// The columns to predict from [default: all other columns of readings]
    #[arg(long, value_name = "A,B")]
    features: Vec<Names>,
    /// A column that says how much each row counts
    #[arg(long, value_name = "COL")]
    weights: Option<String>,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    training: Training,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Reporting")]
#[allow(clippy::struct_excessive_bools, reason = "they are flags")]
struct Reporting {
    /// Which rows to hold out: the last ones for data in time order
    #[arg(long, value_enum, default_value_t = HoldoutRows::Random)]
    holdout: HoldoutRows,
    /// The share of the rows to hold out
    #[arg(long, value_name = "F", default_value_t = Holdout::USUAL_SHARE)]
    holdout_share: f64,
    /// Test on this table instead
    #[arg(long, value_name = "FILE", conflicts_with_all = ["holdout", "holdout_share"])]
    test: Option<PathBuf>,
    /// Write a self-contained page of results and charts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Also train for smaller and larger budgets, to show the trade-off
    #[arg(long)]
    sweep: bool,
    /// Save the adversary's strategy: the worst-case data set
    #[arg(long, value_name = "FILE.csv")]
    attack_out: Option<PathBuf>,
    /// Train and save, and nothing more
    #[arg(long, conflicts_with_all = ["report", "sweep", "test"])]
    no_report: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum HoldoutRows {
    Random,
    Last,
}

#[derive(Args)]
#[command(next_help_heading = "Training")]
struct Training {
    /// Logistic classifies a target of 0 and 1
    #[arg(long, default_value = "squared", value_parser = one_of(&[("squared", Loss::Squared), ("logistic", Loss::Logistic)]))]
    loss: Loss,
    /// The neurons' nonlinearity
    #[arg(long, default_value = "sigmoid", value_parser = one_of(&[
        ("sigmoid", Activation::Sigmoid), ("relu", Activation::Relu), ("squared-relu", Activation::SquaredRelu),
    ]))]
    activation: Activation,
    /// The network's size
    #[arg(long, value_name = "M", default_value_t = Options::default().neurons)]
    neurons: usize,
    /// Moved copies of each row
    #[arg(long, value_name = "N", default_value_t = Options::default().particles)]
    particles: usize,
    /// The adversary's steps for each of the learner's
    #[arg(long, value_name = "K", default_value_t = Options::default().ascent_steps)]
    ascent_steps: u32,
    /// Passes over the rows [default: chosen from their number]
    #[arg(long, value_name = "E")]
    epochs: Option<u32>,
    /// Let the adversary move targets too
    #[arg(long)]
    move_labels: bool,
    /// Paper is its Algorithm 1 to the letter, which learns slowly
    #[arg(long, default_value = "adaptive", value_parser = one_of(&[("adaptive", Method::Adaptive), ("paper", Method::Paper)]))]
    method: Method,
    /// Multiplies the rate at which both players shift weight
    #[arg(long, value_name = "F", default_value_t = 1.0)]
    weight_rate: f64,
    /// The time average to save
    #[arg(long, default_value = "none", value_parser = one_of(&[
        ("none", Average::None), ("weights", Average::Weights), ("resample", Average::Resample(8)),
    ]))]
    average: Average,
    /// The snapshots that --average resample keeps, M′ [default: 8]
    #[arg(long, value_name = "M")]
    kept: Option<u32>,
    /// How strongly parameters are drawn to 0 [default: cross-validated on small tables]
    #[arg(long, value_name = "P")]
    prior: Option<f64>,
    /// The float to train in
    #[arg(long, default_value = "f32", value_parser = one_of(&[("f32", Precision::F32), ("f64", Precision::F64)]))]
    precision: Precision,
    /// The instruction set to train on, such as avx2 or scalar: the same one gives the same model on any machine
    #[arg(long, value_name = "NAME", default_value = "best", value_parser = instruction_set)]
    isa: Isa,
    /// Keys every random draw
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

fn instruction_set(name: &str) -> Result<Isa, String> {
    let named = Isa::available().find(|isa| isa.name().eq_ignore_ascii_case(name));
    let names = || Isa::available().map(Isa::name).collect::<Vec<_>>().join(", ");
    named
        .or((name == "best").then(Isa::best))
        .ok_or_else(|| format!("this processor has {}", names()))
}

/// What was found out, beside the model.
#[derive(Default)]
struct Findings<'a> {
    tested: Option<(Split<'a>, Comparison)>,
    sweep: Option<Comparison>,
    gap: Option<Gap>,
}

impl Fit {
    pub fn run(self) -> anyhow::Result<()> {
        let (options, Reporting { test, report, attack_out, no_report, json, sweep, .. }) =
            (self.options()?, &self.reporting);
        files::check_outputs(
            [&self.data].into_iter().chain(test),
            [&self.out].into_iter().chain(report).chain(attack_out),
        )?;
        let format = self.reading.format();
        let features = (!self.features.is_empty())
            .then(|| self.features.iter().flat_map(|names| names.0.clone()).collect());
        let data = files::read_table(
            &self.data,
            &format,
            &Selection { target: self.target.clone(), features, weights: self.weights.clone() },
        )?;
        let selection = Selection { weights: self.weights.clone(), ..Selection::like(&data) };
        let test =
            test.as_ref().map(|path| files::read_table(path, &format, &selection)).transpose()?;

        // The model is saved first, so that nothing that goes wrong later can lose it.
        let wants_gap = !no_report && (*json || report.is_some());
        let run = wasd::play(
            &data.all(),
            &options,
            wants_gap || attack_out.is_some(),
            &Bar::new("training"),
        )?;
        files::save(&self.out, |file| run.model.write(file))?;
        show_widths(&options.adversary, &run.model)?;
        if let Some((path, strategy)) = attack_out.as_ref().zip(run.strategy.as_ref()) {
            files::save(path, |file| strategy.write_csv(&data, &run.model, file))?;
        }

        let mut findings = Findings::default();
        if let Some(strategy) = run.strategy.filter(|_| wants_gap) {
            findings.gap = Some(Gap::estimate(&run.model, &strategy, &data)?);
        }
        if let Some(split) = self.split(&data, test.as_ref()) {
            let bar = Bar::new("comparing");
            findings.sweep = sweep.then(|| split.sweep(&options, &bar)).transpose()?;
            let comparison = split.compare(&options, &bar)?;
            if let Some(path) = report {
                let page = FitReport {
                    split: &split,
                    comparison: &comparison,
                    sweep: findings.sweep.as_ref(),
                    gap: findings.gap,
                }
                .page()?;
                files::save(path, |file| Ok(write!(file, "{page}")?))?;
            }
            findings.tested = Some((split, comparison));
        } else if report.is_some() {
            anyhow::bail!(
                "the model is saved, but there are too few rows to hold any out for a report"
            );
        }
        Ok(console::print(if *json {
            self.json(&data, &run.model, &findings).to_string()
        } else {
            self.text(&data, &run.model, &findings)?
        })?)
    }

    fn options(&self) -> Result<Options, Usage> {
        let Training {
            loss,
            activation,
            neurons,
            particles,
            ascent_steps,
            epochs,
            move_labels,
            method,
            weight_rate,
            average,
            kept,
            prior,
            precision,
            isa,
            seed,
        } = self.training;
        let average = match (average, kept) {
            (Average::Resample(_), Some(kept)) => Average::Resample(kept),
            (_, Some(_)) => return Err(Usage("--kept needs --average resample".into())),
            (average, None) => average,
        };
        if !(0.001..=0.999).contains(&self.reporting.holdout_share) {
            return Err(Usage("--holdout-share must be between 0 and 1".into()));
        }
        let adversary = self.budget.one()?.unwrap_or_default();
        let options = Options {
            adversary,
            move_labels,
            activation,
            loss,
            neurons,
            particles,
            ascent_steps,
            epochs,
            method,
            weight_rate,
            average,
            prior,
            precision,
            isa,
            seed,
        };
        options.validate()?;
        Ok(options)
    }

    fn split<'a>(&self, data: &'a Dataset, test: Option<&'a Dataset>) -> Option<Split<'a>> {
        let holdout = match (test, self.reporting.holdout) {
            _ if self.reporting.no_report => return None,
            (Some(test), _) => Holdout::Given(test),
            (None, HoldoutRows::Random) => Holdout::Random(self.reporting.holdout_share),
            (None, HoldoutRows::Last) => Holdout::Last(self.reporting.holdout_share),
        };
        let split = holdout.split(data, self.training.seed);
        if split.is_none() {
            console::tell("note: there are too few rows to hold any out for a comparison");
        }
        split
    }

    fn text(
        &self,
        data: &Dataset,
        model: &Model,
        findings: &Findings,
    ) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        if let Some((split, comparison)) = &findings.tested {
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
        if let Some(sweep) = &findings.sweep {
            writeln!(
                text,
                "Trained for other budgets, under the same attack:\n\n{}",
                sweep.table()
            )?;
        }
        if let Some(gap) = findings.gap {
            writeln!(text, "{}r_m is from {}.\n", gap.table(), Gap::LEARNER_METHOD)?;
        }
        let (features, rows) = (counted(data.features().len(), "feature"), data.rows());
        write!(
            text,
            "Saved {}: trained on all {rows} rows of {features} against {}.",
            self.out.display(),
            model.adversary()
        )?;
        Ok(text)
    }

    fn json(&self, data: &Dataset, model: &Model, findings: &Findings) -> Value {
        let features: Vec<_> = model.features().iter().map(|feature| &feature.name).collect();
        let mut json = json!({
            "model": self.out.display().to_string(),
            "rows": data.rows(),
            "features": features,
            "target": model.target().name,
            "adversary": model.adversary(),
        });
        if let Some((split, comparison)) = &findings.tested {
            json["test_rows"] = split.test.len().into();
            json["models"] = comparison.json();
            json["verdict"] = comparison.verdict().into();
        }
        if let Some(sweep) = &findings.sweep {
            json["sweep"] = sweep.json();
        }
        if let Some(gap) = findings.gap {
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
