//! Adam, with moments that a checkpoint can hold: `tch`'s own optimiser keeps them hidden.

use tch::{Device, Kind, Tensor};

use super::network::Network;

const MEMORY: [f64; 2] = [0.9, 0.999];
/// Added to each gradient so that a dead unit's moments never decay to slow subnormal numbers.
const FLOOR: f64 = 1e-15;

#[derive(Debug)]
pub(super) struct Adam {
    pub mean: Network,
    pub square: Network,
}

impl Adam {
    pub fn new(device: Device) -> Self {
        Self { mean: Network::zeros(device), square: Network::zeros(device) }
    }

    /// Moves a network against its gradients. `step` counts from 0.
    pub fn descend(&mut self, network: &mut Network, gradients: &[Tensor], rate: f64, step: u32) {
        let [mean_bias, square_bias] = MEMORY.map(|memory| 1.0 - memory.powf(f64::from(step + 1)));
        let moments = self.mean.0.iter_mut().zip(&mut self.square.0);
        for ((parameter, gradient), (mean, square)) in
            network.0.iter_mut().zip(gradients).zip(moments)
        {
            // One scratch tensor serves throughout, since memory traffic is all that this costs.
            let mut scratch = gradient.to_kind(Kind::Float);
            scratch += FLOOR;
            let _ = mean.lerp_(&scratch, 1.0 - MEMORY[0]);
            let _ = square.lerp_(&scratch.square_(), 1.0 - MEMORY[1]);
            let _ = square.sqrt_out(&scratch);
            scratch += 1e-8 * square_bias.sqrt();
            scratch *= -mean_bias / (rate * square_bias.sqrt());
            let _ = parameter.addcdiv_(mean, &scratch);
        }
    }
}
