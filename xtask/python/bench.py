"""The figures of docs/benchmarks.md: bench.py PROGRAM [PART...]."""

import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from tables import Product, Table, generated, standard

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


def held_out(
    product: Product, table: Table, splits: int, training: list[object], testing: list[object]
) -> tuple[float, float]:
    """The mean clean and attacked RMSE over a table's first splits."""
    values, scores = table.values(), []
    for rows in table.splits()[:splits]:
        product.fit(
            table.with_values(product.folder / "train.csv", np.delete(values, rows, 0)), *training
        )
        scores.append(
            product.evaluate(
                table.with_values(product.folder / "test.csv", values[rows]),
                *testing,
                "--splits",
                0,
            )
        )
    return statistics.mean(it["rmse"] for it in scores), statistics.mean(
        it["attacked_rmse"] for it in scores
    )


def accuracy(product: Product) -> None:
    """Mean test RMSE of plain training over the splits."""
    for table in standard(product.folder):
        print(f"{table.path.stem}: {held_out(product, table, 20, ['--plain'], [])[0]:.4g}")


def methods(product: Product) -> None:
    """Mean test RMSE on five splits, clean / attacked in a ball of 0.1, for each way to train."""
    variants = [
        "",
        "--method paper",
        "--particles 1",
        "--particles 4 --ascent-steps 2",
        "--average weights",
        "--average resample",
    ]
    for options in [*(f"--ball 0.1 {variant}" for variant in variants), "--plain"]:
        scores = [
            held_out(product, table, 5, [*options.split()], ["--ball", 0.1])
            for table in standard(product.folder)
        ]
        print(
            f"{options:45}",
            *(f"{clean:.4g} / {attacked:.4g}".ljust(20) for clean, attacked in scores),
        )


def memory(product: Product) -> None:
    """Peak memory and time of a default fit without its report."""
    # A child's peak includes its parent's at the fork, so a small process starts the program.
    peak = "import os,sys; print(os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], {}), 0)[2][2])"
    for rows, features in ((100, 8), (10_000, 8), (100_000, 30), (1_000_000, 8)):
        table = generated(product.folder, rows, features)
        command = product.command(*product.fitting(table), "--no-report")
        done = subprocess.run(
            [sys.executable, "-c", peak, *command], check=True, capture_output=True
        )
        used, allowed = (
            int(done.stdout.split()[-1]) * 1024 / 1e6,
            2 * 3 * rows * (features + 1) * 4 / 1e6 + 20,
        )
        one, every = product.fit(table, "--threads", 1), product.fit(table)
        compared = product.seconds(*product.fitting(table))
        print(
            f"{rows} x {features}: {used:.0f} MB of an allowed {allowed:.0f};",
            f"{one:.2f} s on one thread, {every:.2f} s on all, {compared:.2f} s with comparison;",
            f"predict {product.seconds('predict', product.model, table.path):.3f} s",
        )


def proofs(product: Product) -> None:
    """Certified over attacked RMSE of a default model, and rows a second on one core."""
    wide = [generated(product.folder, 2000, features) for features in (12, 100)]
    for table in standard(product.folder) + wide:
        product.fit(table)
        results = []
        for options in ("--ball 0.1", "--ball 0.1 --norm 2", "--radius 0.03"):
            scores = product.evaluate(table, *options.split())
            seconds = product.seconds(
                "evaluate", product.model, table.path, *options.split(), "--threads", 1
            )
            ratio = scores["certified_rmse"] / scores["attacked_rmse"]
            results.append(f"{options}: {ratio:.3f}, {scores['rows'] / seconds:.0f}/s")
        print(f"{table.path.stem}:", "; ".join(results))


def gap(product: Product) -> None:
    """The estimated gap at a cost of 10, and that game's certificate."""
    for table in standard(product.folder):
        fit = product.json(*product.fitting(table), "--cost", 10)
        proven = product.evaluate(table)["certified_objective"]
        halves = f"r_a {fit['r_a']:.2%}, r_m {fit['r_m']:.2%}"
        print(f"{table.path.stem}: value {fit['value']:.4g}, {halves}, proven {proven:.4g}")


def bound(product: Product) -> None:
    """The least risk on MNIST under L2, beside SciPy. Each time is from the gzipped files."""
    import transport

    if "WASD_DATA" not in os.environ:
        print("skipped: WASD_DATA is not set")
        return
    folder = Path(os.environ["WASD_DATA"], "mnist")
    cases = [((3, 7), 2000, 3.8), ((3, 7), 4000, 4), ((1, 4, 7), 1000, 3.5), ((1, 4, 7), 1000, 4)]
    for classes, count, radius in cases:
        rows = "--classes", ",".join(map(str, classes)), "--per-class", count
        command = "bound", folder, *rows, "--norm", 2, "--ball", radius
        found, ours = product.json(*command), min(product.seconds(*command) for _ in range(3))
        interval = f"{found['risk_lower']:.6f} to {found['risk_upper']:.6f}"
        line = f"{classes} x {count} at {radius}: {interval} in {ours:.3f} s"
        # SciPy does not finish the last in minutes.
        if (classes, count, radius) != cases[-1]:
            theirs = math.inf
            for _ in range(3):
                start = time.perf_counter()
                risk = transport.least_risk(transport.read(folder, classes, count), radius)
                theirs = min(theirs, time.perf_counter() - start)
            line += f"; SciPy {risk:.6f} in {theirs:.3f} s ({theirs / ours:.1f}x)"
        print(line)


PARTS: list[Callable[[Product], None]] = [accuracy, memory, proofs, gap, methods, bound, race]


def main(program: str, *wanted: str) -> None:
    parts = {part.__name__: part for part in PARTS}
    if unknown := set(wanted) - set(parts):
        sys.exit(f"there is no benchmark {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as folder:
        for name in wanted or parts:
            print(f"\n{name}: {parts[name].__doc__}", flush=True)
            parts[name](Product(Path(program).resolve(), Path(folder)))


if __name__ == "__main__":
    main(*sys.argv[1:])
