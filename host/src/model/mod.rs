//! A trained model, in the columns' own units.

mod file;
mod line;
mod snapshot;

use serde::{Deserialize, Serialize};
use wasd_core::{Activation, Isa, Loss, Network, Real, Scale};

use crate::columns::{CHUNK, Column, Scratch, fill, zero_neurons};
use crate::table::Format;
use crate::{Adversary, Dataset, Error, Options, Result, Sample, Series, limits, parallel};

/// A column that a model reads or predicts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    /// As the training file's header had it.
    pub name: String,
    /// Its mean and standard deviation in training.
    #[serde(flatten)]
    pub scale: Scale<f64>,
    /// Its least and greatest value in training, if known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
}

impl Feature {
    pub(crate) fn measure<'a>(sample: &Sample<'a>, series: &'a Series) -> Self {
        let (scale, range) = sample.spread(series);
        Self { name: series.name.clone(), scale, range: Some(range) }
    }

    pub(crate) fn scale_in_f32(&self) -> Result<Scale<f32>> {
        let scale = Scale { mean: self.scale.mean as f32, scale: self.scale.scale as f32 };
        let resolves_spread =
            self.is_constant() || scale.scale > 16.0 * f32::EPSILON * scale.mean.abs();
        if scale.is_valid() && scale.scale.is_normal() && resolves_spread {
            return Ok(scale);
        }
        let name = crate::names::quote(&self.name);
        Err(Error::Model(format!(
            "32-bit floats cannot hold the readings of {name}: shift or rescale it, and train again"
        )))
    }

    /// Whether it never changed in training.
    pub fn is_constant(&self) -> bool {
        self.range.is_some_and(|[low, high]| low == high)
    }

    /// Whether `value` is over a standard deviation outside the training range or, if that is
    /// not known, over six from the mean.
    pub fn is_far(&self, value: f64) -> bool {
        let Scale { mean, scale } = self.scale;
        let [low, high] = self.range.unwrap_or([mean - 5.0 * scale, mean + 5.0 * scale]);
        value < low - scale || value > high + scale
    }
}

/// A network with the scales of its columns and the adversary that it was trained against.
///
/// With uⱼ = (xⱼ − meanⱼ) / scaleⱼ and h = Σ weight·a·f(b·u + bias), it predicts
/// target.mean + target.scale·h, or sigmoid(h) under the logistic loss.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) activation: Activation,
    pub(crate) loss: Loss,
    pub(crate) features: Vec<Feature>,
    pub(crate) target: Feature,
    pub(crate) network: Network<Vec<f64>>,
    pub(crate) adversary: Adversary,
    pub(crate) move_labels: bool,
    pub(crate) missing: Vec<String>,
}

impl Model {
    /// A model with the sample's scales and scattered neurons.
    pub(crate) fn untrained(sample: &Sample, options: &Options) -> Result<Self> {
        let data = sample.data;
        limits::check_network(data.features().len(), options.neurons)?;
        if sample.len() < 2 || sample.mass() == 0.0 {
            return Err(Error::Data("training needs at least two rows, with some weight".into()));
        }
        let mut target = Feature::measure(sample, data.target());
        if options.loss == Loss::Logistic {
            sample.check_classes()?;
            target.scale = Scale::UNIT;
        }
        let neurons = zero_neurons(data.features().len(), options.neurons);
        let mut network = Network { weights: vec![0.0; options.neurons], neurons };
        network.scatter(options.activation, options.seed);
        Ok(Self {
            activation: options.activation,
            loss: options.loss,
            features: parallel::map_if_long(
                sample.len() * data.features().len(),
                data.features(),
                |series| Feature::measure(sample, series),
            ),
            target,
            network,
            adversary: options.adversary.clone(),
            move_labels: options.move_labels,
            missing: data.missing.clone(),
        })
    }

    /// The same function with every feature's scale at 1, so that budgets are in the columns' own units.
    pub fn in_own_units(&self) -> Self {
        let mut model = self.clone();
        let scales = self.features.iter().map(|feature| feature.scale.scale).cycle();
        model.network.neurons.b.iter_mut().zip(scales).for_each(|(b, scale)| *b /= scale);
        model.features.iter_mut().for_each(|feature| feature.scale.scale = 1.0);
        Self { adversary: Adversary::None, ..model }
    }

    /// The neurons' nonlinearity.
    pub fn activation(&self) -> Activation {
        self.activation
    }

    /// The loss that it was trained for.
    pub fn loss(&self) -> Loss {
        self.loss
    }

    /// Its inputs, in order.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// What it predicts.
    pub fn target(&self) -> &Feature {
        &self.target
    }

    /// Its neurons, which work in standard units.
    pub fn network(&self) -> Network<&[f64]> {
        self.network.view()
    }

    /// What it was trained against.
    pub fn adversary(&self) -> &Adversary {
        &self.adversary
    }

    /// Whether that adversary moved targets too.
    pub fn moves_labels(&self) -> bool {
        self.move_labels
    }

    /// `format`, with the markers of a missing reading that the training file used as well.
    pub fn reading(&self, format: &Format) -> Format {
        format.after(
            &self.missing,
            self.features.iter().chain([&self.target]).filter_map(|it| it.range),
        )
    }

    /// Names the columns whose distance from zero, for their spread, widens every proof.
    pub fn rounding_note(&self) -> Option<String> {
        let is_far =
            |it: &&Feature| it.scale.mean.abs() > 1e4 * it.scale.scale && !it.is_constant();
        let far: Vec<_> =
            self.features.iter().chain([&self.target]).filter(is_far).map(|it| &it.name).collect();
        let advice =
            "proofs allow for 32-bit floats, which keep few digits of a column so far from zero";
        (!far.is_empty()).then(|| {
            format!(
                "{advice}: subtract a constant from {} to tighten them",
                crate::names::list(far)
            )
        })
    }

    /// A prediction for each row of `rows`, which holds one row's features after another's.
    ///
    /// # Panics
    /// If the last row is incomplete.
    pub fn predict(&self, rows: &[f64]) -> Vec<f64> {
        let width = self.features.len();
        assert!(rows.len().is_multiple_of(width), "each row needs {width} features");
        let outputs = self.outputs(rows.len() / width, |row, feature| rows[row * width + feature]);
        outputs.into_iter().map(|output| self.prediction(output)).collect()
    }

    /// A prediction for each row of a sample whose features are this model's, in order.
    pub fn predict_sample(&self, sample: &Sample) -> Vec<f64> {
        self.sample_outputs(sample).into_iter().map(|output| self.prediction(output)).collect()
    }

    /// The prediction, in the target's units, that the network's output h stands for.
    pub(crate) fn prediction(&self, output: f64) -> f64 {
        self.target.scale.restore(self.loss.link(output))
    }

    /// A column for each feature, with up to a chunk of rows in standard units. Other lanes are left alone.
    pub(crate) fn standardise_into<T: Real>(
        &self,
        data: &Dataset,
        rows: &[u32],
        columns: &mut [Column<T>],
    ) {
        for ((column, series), feature) in
            columns.iter_mut().zip(data.features()).zip(&self.features)
        {
            fill(column, rows, |row| feature.scale.standardise(series.values[row]));
        }
    }

    /// A target as the loss compares it with h.
    pub(crate) fn standard_target(&self, target: f64) -> f64 {
        self.target.scale.standardise(target)
    }

    pub(crate) fn sample_outputs(&self, sample: &Sample) -> Vec<f64> {
        let features = sample.data.features();
        self.outputs(sample.len(), |at, feature| features[feature].values[sample.rows[at] as usize])
    }

    /// h at each of `rows` rows, given their values by row and feature.
    pub(crate) fn outputs(
        &self,
        rows: usize,
        value: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Vec<f64> {
        const BLOCK: usize = 256 * CHUNK;
        let (isa, mut outputs) = (Isa::best(), vec![0.0; rows]);
        parallel::map(outputs.chunks_mut(BLOCK).enumerate(), |(block, outputs)| {
            let mut scratch = Scratch::new(self.features.len(), self.network.weights.len());
            let mut kernel = scratch.kernel();
            for (first, outputs) in (block * BLOCK..).step_by(CHUNK).zip(outputs.chunks_mut(CHUNK))
            {
                for (at, (column, feature)) in
                    kernel.inputs.iter_mut().zip(&self.features).enumerate()
                {
                    for (lane, input) in column[..outputs.len()].iter_mut().enumerate() {
                        *input = feature.scale.standardise(value(first + lane, at));
                    }
                }
                outputs.copy_from_slice(
                    &kernel.outputs(isa, self.activation, self.network())[..outputs.len()],
                );
            }
        });
        outputs
    }
}
