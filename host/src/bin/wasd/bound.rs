use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Args;
use wasd::bound::{
    Choice, Classifier, Curve, Floor, Limits, NewRows, Points, Stop, Sweep, Threat, Watch,
};
use wasd::images::Images;
use wasd::table::{Labelled, Selection, Spelling};
use wasd::text::counted;
use wasd::{Norm, Progress};

use crate::options::{NORMS, Names, Reading, fraction, one_of};
use crate::{Usage, console, files, idx_folder};

/// Find the least risk that any classifier can reach under attack
///
/// It gives a lower and an upper bound, each with its proof. Distances are in the data's own units, and pixels run from 0 to 1. A list, as in --ball 1,2,3, gives a curve.
#[derive(Args)]
pub struct Bound {
    /// A table with a column of labels, or a folder of IDX files
    data: PathBuf,
    #[command(flatten)]
    rows: Rows,
    #[command(flatten)]
    budget: Budget,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    patience: Patience,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Rows")]
struct Rows {
    /// The table's column of classes, as words or numbers
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// Whether labels such as Cat and cat are two classes or one; exact makes NA a class too
    #[arg(long, requires = "label", value_parser = one_of(&[("exact", Spelling::Exact), ("loose", Spelling::Loose)]))]
    spelling: Option<Spelling>,
    /// The input columns [default: every other column of readings]
    #[arg(long, value_name = "A,B", requires = "label")]
    features: Option<Names>,
    /// A column that says how much each row counts
    #[arg(long, value_name = "COL", requires = "label")]
    weights: Option<String>,
    /// Use an IDX folder's test set, not its training set
    #[arg(long, conflicts_with = "label")]
    test_set: bool,
    /// Use only these classes
    #[arg(long, value_name = "A,B", allow_hyphen_values = true)]
    classes: Option<Names>,
    /// Use only the first rows of each class
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    per_class: Option<u32>,
}

#[derive(Args)]
#[command(next_help_heading = "Adversary")]
struct Budget {
    /// Each row moves by at most E
    #[arg(long, value_name = "E", value_delimiter = ',', value_parser = fraction, allow_negative_numbers = true, required_unless_present = "cost")]
    ball: Vec<f64>,
    /// How --ball measures a move
    #[arg(long, default_value = "inf", value_parser = one_of(NORMS))]
    norm: Norm,
    /// Rows move freely, at a price of C per squared distance
    #[arg(long, value_name = "C", value_delimiter = ',', value_parser = fraction, allow_negative_numbers = true, conflicts_with_all = ["ball", "norm", "model"])]
    cost: Vec<f64>,
}

#[derive(Args)]
#[command(next_help_heading = "Outputs")]
struct Outputs {
    /// Save the primal and the dual
    #[arg(long, value_name = "FILE.json")]
    certificate: Option<PathBuf>,
    /// Save the optimal attack: each group's mass, rows and centre
    #[arg(long, value_name = "FILE.csv")]
    attack_out: Option<PathBuf>,
    /// Draw the optimal attack's largest groups of images
    #[arg(long, value_name = "FILE.png", conflicts_with = "label")]
    picture: Option<PathBuf>,
    /// New rows for the optimal classifier: a table, or an IDX folder for its test set
    #[arg(long, value_name = "DATA", requires = "probabilities")]
    classify: Option<PathBuf>,
    /// Save its probability of each class for those rows
    #[arg(long, value_name = "FILE.csv", requires = "classify")]
    probabilities: Option<PathBuf>,
    /// Write a page with the curve
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Show a model's attacked error on the same rows: a logistic model file, or an MNIST run
    #[arg(long, value_name = "MODEL")]
    model: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Limits (at each, the bounds so far are given)")]
struct Patience {
    /// How close the two bounds must come
    #[arg(long, value_name = "G", default_value_t = Limits::default().gap, visible_alias = "tolerance")]
    gap: f64,
    /// The time for each budget
    #[arg(long, value_name = "SECONDS", default_value_t = 540.0)]
    time_limit: f64,
    /// The memory for pairs of rows
    #[arg(long, value_name = "MB", default_value_t = Limits::default().memory / 1_000_000)]
    memory_limit: usize,
    /// The most rows in a group [default: one of each class]
    #[arg(long, value_name = "N")]
    group_size: Option<usize>,
}

/// The chosen rows, in the form that they came in.
enum Input {
    Table(Box<Labelled>, Vec<usize>),
    Images(Images),
}

impl Input {
    fn features(&self) -> Vec<String> {
        match self {
            Self::Table(table, _) => {
                table.data.features().iter().map(|feature| feature.name.clone()).collect()
            }
            Self::Images(images) => (0..images.size().iter().product())
                .map(|pixel: usize| format!("pixel{pixel}"))
                .collect(),
        }
    }
}

impl Bound {
    pub fn run(self) -> Result<()> {
        let Outputs {
            certificate,
            attack_out,
            picture,
            probabilities,
            report,
            classify,
            model,
            json,
        } = &self.outputs;
        let balls = self.budget.ball.iter().map(|&radius| Threat::Ball(radius, self.budget.norm));
        let mut threats: Vec<Threat> =
            balls.chain(self.budget.cost.iter().map(|&cost| Threat::Cost(cost))).collect();
        threats.sort_by(|a, b| b.reach().total_cmp(&a.reach()));
        let Patience { gap, time_limit, memory_limit, group_size } = self.patience;
        let limits = Limits {
            gap,
            group_size: group_size.unwrap_or(usize::MAX),
            memory: memory_limit.saturating_mul(1_000_000),
        };
        let checked =
            threats.iter().try_for_each(|threat| threat.validate()).and(limits.validate());
        checked.map_err(Usage::from)?;
        ensure!(time_limit >= 0.0, Usage("--time-limit must be 0 or more".into()));
        let proofs = [certificate, attack_out, picture, probabilities].into_iter().flatten();
        ensure!(
            threats.len() == 1 || proofs.clone().count() == 0,
            Usage(
                "a list of budgets gives only the curve; the other outputs take one budget".into()
            )
        );
        files::check_outputs(
            [&self.data].into_iter().chain(classify).chain(model),
            proofs.chain(report),
        )?;

        let input = self.read()?;
        let points = match &input {
            Input::Table(table, rows) => Points::from_table(table, rows),
            Input::Images(images) => Points::from_images(images),
        }?;
        let new_rows =
            classify.as_ref().map(|path| self.read_new_rows(path, &input)).transpose()?;
        let errors =
            model.as_ref().map(|model| self.model_errors(model, &input, &threats)).transpose()?;
        let (mut sweep, mut curve) = (Sweep::new(&points), Curve::default());
        for (at, &threat) in threats.iter().enumerate() {
            let watch = Stopwatch {
                bar: console::Bar::new("measuring distances"),
                start: Instant::now(),
                seconds: time_limit,
            };
            let floor = sweep.solve(threat, &limits, &watch)?;
            drop(watch);
            console::notes(floor.stop.map(|stop| {
                let option = match stop {
                    Stop::Time => "--time-limit",
                    Stop::Memory => "--memory-limit",
                    Stop::GroupSize => "--group-size",
                };
                format!(
                    "at {threat} {}, {option} was reached before the bounds met",
                    threat.budget()
                )
            }));
            self.save(&floor, &points, &input, new_rows.as_ref())?;
            curve.push(&floor, errors.as_ref().map(|errors| errors[at]));
        }
        if let Some(path) = report {
            files::save(path, |file| Ok(write!(file, "{}", curve.page(&points))?))?;
        }
        Ok(if *json {
            console::print(curve.json(&points))
        } else {
            let (rows, classes) = (counted(points.rows(), "row"), points.class_names().len());
            console::print(format_args!(
                "On {rows} of {classes} class{}:\n\n{}",
                if classes == 1 { "" } else { "es" },
                curve.table()
            ))
        }?)
    }

    fn read(&self) -> Result<Input> {
        let Rows { label, spelling, features, weights, test_set, classes, per_class } = &self.rows;
        let choice = Choice {
            classes: classes.clone().map(|names| names.0),
            per_class: per_class.map(|count| count as usize),
        };
        if self.data.is_dir() {
            ensure!(
                label.is_none(),
                Usage("a folder of IDX files has its own labels, so it takes no --label".into())
            );
            let set = if *test_set { idx_folder::TEST } else { idx_folder::TRAIN };
            return Ok(Input::Images(choice.of_images(&idx_folder::read(&self.data, set)?)?));
        }
        ensure!(label.is_some() || self.data.exists(), "cannot open {}", self.data.display());
        let target = label.clone().ok_or_else(|| {
            Usage("a table needs --label COL; for IDX files, give their folder".into())
        })?;
        let selection = Selection {
            target,
            features: features.clone().map(|names| names.0),
            weights: weights.clone(),
        };
        let mut table = files::read(&self.data, |file| {
            wasd::table::load_labelled(file, &self.reading.format(), &selection, *spelling)
        })?;
        console::notes(std::mem::take(&mut table.notes));
        let rows = choice.of_table(&table)?;
        Ok(Input::Table(Box::new(table), rows))
    }

    fn model_errors(&self, path: &Path, input: &Input, threats: &[Threat]) -> Result<Vec<f64>> {
        match input {
            Input::Table(table, rows) => {
                let model = files::read_model(path)?;
                let data =
                    table.for_model(&model, rows).with_context(|| path.display().to_string())?;
                Ok(threats
                    .iter()
                    .map(|&threat| Curve::model_error(&model, &data.all(), threat))
                    .collect::<wasd::Result<_>>()?)
            }
            #[cfg(feature = "torch")]
            Input::Images(images) => crate::mnist::attacked_errors(
                path,
                images,
                &threats.iter().map(|threat| threat.budget()).collect::<Vec<_>>(),
                self.budget.norm,
            ),
            #[cfg(not(feature = "torch"))]
            Input::Images(_) => anyhow::bail!(
                "attacking an MNIST run at {:?} needs a build with `--features torch`",
                self.budget.ball
            ),
        }
    }

    fn save(
        &self,
        floor: &Floor,
        points: &Points,
        input: &Input,
        new_rows: Option<&NewRows>,
    ) -> Result<()> {
        let Outputs { certificate, attack_out, picture, probabilities, .. } = &self.outputs;
        let names = input.features();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        if let Some(path) = certificate {
            files::save(path, |file| floor.write_certificate(file))?;
        }
        if let Some(path) = attack_out {
            files::save(path, |file| floor.write_attack(points, &names, file))?;
        }
        if let (Some(path), Input::Images(images)) = (picture, input) {
            files::save(path, |file| floor.sheet(points, images.size()).write_png(file))?;
        }
        if let Some((rows, path)) = new_rows.zip(probabilities.as_ref()) {
            files::save(path, |file| Classifier::new(points, floor).write_csv(rows, file))?;
        }
        Ok(())
    }

    fn read_new_rows(&self, path: &Path, input: &Input) -> Result<NewRows> {
        if !path.is_dir() {
            let names = input.features();
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            return files::read(path, |table| NewRows::read(table, &self.reading.format(), &names));
        }
        let images = idx_folder::read(path, idx_folder::TEST)?;
        let is_alike = matches!(input, Input::Images(known) if known.size() == images.size());
        ensure!(
            is_alike,
            "the images in {} are not like the rows of {}",
            path.display(),
            self.data.display()
        );
        Ok(NewRows::from(&images))
    }
}

struct Stopwatch {
    bar: console::Bar,
    start: Instant,
    seconds: f64,
}

impl Progress for Stopwatch {
    fn expect(&self, steps: u64) {
        self.bar.expect(steps);
    }

    fn advance(&self, steps: u64) {
        self.bar.advance(steps);
    }
}

impl Watch for Stopwatch {
    fn is_late(&self) -> bool {
        self.start.elapsed().as_secs_f64() >= self.seconds
    }

    fn narrowed(&self, lower: f64, upper: f64) {
        self.bar.say(format!("the least risk is from {lower:.5} to {upper:.5}"));
    }
}
