"""The least risk under an L2 ball in NumPy and SciPy, for two or three classes of MNIST."""

import gzip
import math
import os
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from scipy.sparse.csgraph import maximum_bipartite_matching

from tables import Product

Matrix = NDArray[np.float32]
Rows = NDArray[np.intp]


def bound(product: Product) -> None:
    """The least risk on MNIST under L2, beside SciPy. Each time is from the gzipped files."""
    if "WASD_DATA" not in os.environ:
        print("skipped: WASD_DATA is not set")
        return
    folder = Path(os.environ["WASD_DATA"], "mnist")
    cases = [((3, 7), 2000, 3.8), ((3, 7), 4000, 4), ((1, 4, 7), 1000, 3.5), ((1, 4, 7), 1000, 4)]
    for classes, count, radius in cases:
        rows = "--classes", ",".join(map(str, classes)), "--per-class", count
        command = "bound", folder, *rows, "--norm", 2, "--ball", radius
        found, ours = product.json(*command), min(product.seconds(*command) for _ in range(5))
        interval = f"{found['risk_lower']:.6f} to {found['risk_upper']:.6f}"
        line = f"{classes} x {count} at {radius}: {interval} in {ours:.3f} s"
        # SciPy does not finish the last in minutes.
        if (classes, count, radius) != cases[-1]:
            theirs = math.inf
            for _ in range(5):
                start = time.perf_counter()
                risk = least_risk(read(folder, classes, count), radius)
                theirs = min(theirs, time.perf_counter() - start)
            line += f"; SciPy {risk:.6f} in {theirs:.3f} s ({theirs / ours:.1f}x)"
        print(line)


def read(folder: Path, classes: tuple[int, ...], count: int) -> list[Matrix]:
    def values(name: str, header: int) -> NDArray[np.uint8]:
        unpacked = gzip.decompress((folder / f"train-{name}-ubyte.gz").read_bytes())
        return np.frombuffer(unpacked, np.uint8, offset=header)

    images, labels = values("images-idx3", 16).reshape(-1, 784), values("labels-idx1", 8)
    # Centred whole numbers keep every product exact in single precision.
    return [images[labels == digit][:count].astype(np.float32) - 128 for digit in classes]


def squares(one: Matrix, other: Matrix) -> Matrix:
    result: Matrix = one @ (-2 * other).T
    result += np.square(one).sum(1)[:, None]
    result += np.square(other).sum(1)
    return result


def least_risk(classes: list[Matrix], radius: float) -> float:
    most, count = (2 * 255 * radius) ** 2, len(classes[0])
    if len(classes) == 2:
        near = sparse.csr_array(squares(*classes) <= most)
        return float((maximum_bipartite_matching(near) >= 0).sum()) / (2 * count)

    ends = ((0, 1), (0, 2), (1, 2))
    sides = [squares(classes[one], classes[other]) for one, other in ends]
    pairs = [np.argwhere(side <= most) for side in sides]
    groups = [found + count * np.array(end) for found, end in zip(pairs, ends, strict=True)]
    groups.append(triples(sides, pairs[0], most) + count * np.arange(3))
    covers = sparse.hstack([incidence(rows, 3 * count) for rows in groups])
    saved = np.concatenate([np.full(len(rows), rows.shape[1] - 1.0) for rows in groups])
    return float(-optimize.linprog(-saved, covers, np.ones(3 * count)).fun) / (3 * count)


def triples(sides: list[Matrix], first_pairs: Rows, most: float) -> Rows:
    """The triangles whose enclosing circle has a squared diameter of at most `most`."""
    at, k = np.nonzero(
        (sides[1] <= most)[first_pairs[:, 0]] & (sides[2] <= most)[first_pairs[:, 1]]
    )
    i, j = first_pairs[at].T
    a, b, c = np.sort([sides[0][i, j], sides[1][i, k], sides[2][j, k]], axis=0).astype(float)
    fits = (a + b <= c) | (4 * a * b * c <= most * (4 * a * b - (a + b - c) ** 2))
    found: Rows = np.column_stack([i, j, k])[fits]
    return found


def incidence(groups: Rows, rows: int) -> object:
    columns = np.arange(len(groups)).repeat(groups.shape[1])
    return sparse.coo_array((np.ones(groups.size), (groups.ravel(), columns)), (rows, len(groups)))
