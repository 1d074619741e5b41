"""How good the models and their proofs are."""

import statistics
from collections import defaultdict
from collections.abc import Callable
from functools import partial

import numpy as np

from tables import Product, Table, generated, standard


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


def rivals(product: Product) -> None:
    """Clean / attacked test RMSE on three splits, and seconds, beside other tools."""
    from rivals import Mlp, Skwdro

    for table in standard(product.folder):
        values, results = table.values(), defaultdict(list)
        for rows in table.splits()[:3]:
            train = table.with_values(product.folder / "train.csv", np.delete(values, rows, 0))
            test = table.with_values(product.folder / "test.csv", values[rows])
            fits: dict[str, Callable[[], float]] = {
                "wasd --radius 0.1": partial(product.fit, train, "--radius", 0.1, "--threads", 1),
                "wasd --plain": partial(product.fit, train, "--plain", "--threads", 1),
                "MLPRegressor": partial(Mlp(train).fit, product.model),
            }
            for radius in (0.03, 0.1):
                fits[f"skwdro at {radius}"] = partial(Skwdro(train, radius).fit, product.model)
            for name, fit in fits.items():
                seconds, scores = fit(), product.evaluate(test, "--radius", 0.1, "--splits", 0)
                results[name].append((scores["rmse"], scores["attacked_rmse"], seconds))
        for name, figures in results.items():
            clean, attacked, seconds = np.mean(figures, 0)
            print(f"{table.path.stem}, {name}: {clean:.4g} / {attacked:.4g} in {seconds:.2f} s")
