"""Training beside JAX and PyTorch."""

import math
import os
import statistics

from tables import Product, Table, standard

LADDER = (250, 500, 1000, 1500, 2000, 3000, 4000, 6000, 8000, 12000, 16000, 32000)


def race(product: Product) -> None:
    """Time, on one core, to come within 2% of the best robust quality that JAX reaches."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    ratios = [
        one_race(product, table, kind, budget)
        for table in standard(product.folder)
        for kind, budget in (("cost", 3.0), ("ball", 0.2))
    ]
    print(f"geometric mean over JAX: {statistics.geometric_mean(ratios):.1f}x")
    os.sched_setaffinity(0, cores)


def one_race(product: Product, table: Table, kind: str, budget: float) -> float:
    # JAX sizes its thread pool when it is imported, which must be after the pinning.
    import peers

    values = table.values()
    scored = table.with_values(product.folder / "scored.csv", values[:: len(values) // 1500 + 1])

    def quality() -> float:
        scores = product.evaluate(scored, f"--{kind}", budget, "--splits", 0)
        return float(scores["robust_objective" if kind == "cost" else "attacked_rmse"])

    jax = peers.Jax(table, kind, budget)
    settings = [(steps, ascents) for steps in (2000, 4000, 6000, 8000) for ascents in (1, 3, 10)]
    tries = [(jax.fit(product.model, *setting), quality(), setting) for setting in settings]
    goal = 1.02 * min(score for _, score, _ in tries)
    jax_seconds, _, setting = min(found for found in tries if found[1] <= goal)
    torch_seconds = peers.Torch(table, kind, budget).fit(product.model, *setting)
    torch_score = quality() / goal

    ours = math.inf
    for steps in LADDER:
        epochs = max(1, round(steps * peers.BATCH / len(values)))
        options = (
            f"--{kind}",
            budget,
            "--neurons",
            peers.NEURONS,
            "--epochs",
            epochs,
            "--threads",
            1,
        )
        product.fit(table, *options)
        if quality() <= goal:
            ours = min(product.fit(table, *options) for _ in range(3))
            break
    print(
        f"{table.path.stem} --{kind} {budget}: wasd {1e3 * ours:.1f} ms,",
        f"JAX {1e3 * jax_seconds:.0f} ms ({jax_seconds / ours:.1f}x),",
        f"PyTorch at JAX's setting {1e3 * torch_seconds:.0f} ms ({torch_seconds / ours:.0f}x,",
        f"scoring {torch_score:.2f} of the goal)",
    )
    return jax_seconds / ours
