"""The least risk under an L2 ball in NumPy and SciPy, for two or three classes of MNIST."""

import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from scipy.sparse.csgraph import maximum_bipartite_matching

Matrix = NDArray[np.float32]
Rows = NDArray[np.intp]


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
