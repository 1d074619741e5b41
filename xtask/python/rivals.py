"""The tools that users would otherwise pick, each with one layer of ReLUs, on one thread."""

import math
import time
from pathlib import Path

import numpy as np
import torch
from sklearn.neural_network import MLPRegressor
from skwdro.torch import robustify
from threadpoolctl import threadpool_limits

from tables import Array, Standardised, Table

NEURONS, BATCH, STEPS = 100, 128, 2000


class Rival(Standardised):
    def train(self) -> list[Array]:
        """The slopes and biases of the hidden layer, then those of the output."""
        raise NotImplementedError

    def fit(self, out: Path) -> float:
        """Save a model file, and return the seconds of training alone."""
        begun = time.perf_counter()
        with threadpool_limits(1):
            slopes, biases, outputs, offset = self.train()
        seconds = time.perf_counter() - begun
        # A neuron that always gives 1 carries the output's bias.
        slopes = np.pad(slopes, [(0, 0), (0, 1)])
        self.save(out, "relu", [slopes, np.append(biases, 1), np.append(outputs, offset)])
        return seconds


class Mlp(Rival):
    """scikit-learn's defaults, but with enough epochs to converge."""

    def train(self) -> list[Array]:
        model = MLPRegressor(max_iter=2000, random_state=0).fit(self.x, self.y)
        return [model.coefs_[0], model.intercepts_[0], model.coefs_[1], model.intercepts_[1]]


class Skwdro(Rival):
    """skwdro's dual loss under Adam. With its importance sampling on, it learnt far less here."""

    def __init__(self, table: Table, radius: float) -> None:
        super().__init__(table)
        self.radius = radius

    def train(self) -> list[Array]:
        torch.manual_seed(0)
        x, y = torch.from_numpy(self.x), torch.from_numpy(self.y)[:, None]
        hidden, output = torch.nn.Linear(x.shape[1], NEURONS), torch.nn.Linear(NEURONS, 1)
        network = torch.nn.Sequential(hidden, torch.nn.ReLU(), output)
        error, radius = torch.nn.MSELoss(reduction="none"), torch.tensor(self.radius)
        loss = robustify(error, network, radius, x[:BATCH], y[:BATCH], imp_samp=False)
        adam = torch.optim.Adam(loss.parameters())
        for step, rows in enumerate(torch.randint(len(x), (STEPS, BATCH))):
            adam.param_groups[0]["lr"] = 0.01 * math.cos(math.pi / 2 * step / STEPS) ** 2
            adam.zero_grad()
            loss(x[rows], y[rows], reset_sampler=True).backward()
            adam.step()
        parts = hidden.weight.T, hidden.bias, output.weight, output.bias
        return [part.detach().numpy() for part in parts]
