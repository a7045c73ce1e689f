"""BLAS's own pace: the matrix products of a dense network, and nothing else."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from scipy.linalg import get_blas_funcs

Product = tuple[int, int, int]  # rows, inner, columns


def products(sizes: Sequence[int], batch: int) -> Iterator[Product]:
    """For each layer its nets, its gradient and, but for the first, its sources' blame."""
    for n, (sources, neurons) in enumerate(pairwise(sizes)):
        yield neurons, sources, batch
        yield neurons, batch, sources
        if n:
            yield sources, neurons, batch


def multiplier(shapes: Iterable[Product], precision: str) -> Callable[[int], None]:
    """It works them all out so many times."""
    gemm = get_blas_funcs("gemm", dtype=precision)
    operands = [
        [np.ones(shape, precision, "F") for shape in ((columns, inner), (inner, rows), (columns, rows))]
        for rows, inner, columns in shapes
    ]

    def multiply(times: int) -> None:
        for _ in range(times):
            for left, right, total in operands:
                gemm(1.0, left, right, 1.0, total, 0, 0, 1)

    return multiply
