"""The compiled matrix product against NumPy's, at sizes that end inside a panel, a piece or a few rows."""

import itertools

import numpy as np
import pytest

import netdsl
from netdsl.engine.native import compiler, linking, vectors
from netdsl.engine.native.loading import BoundKernel
from netdsl.engine.speed import products
from netdsl.kernel import Formulas, add_product, kernel
from tests.networks import random_patterns

GUARD = 40  # numbers around each matrix, which must be neither used nor changed


class Narrow(Formulas):
    """A class from outside the package keeps the code out of the cache."""


class Wide(Formulas):
    pass


def stored(random, rows, columns, turned, precision, filler):
    """The matrix, and the flat array that holds it with gaps between its rows."""
    lines, length = (columns, rows) if turned else (rows, columns)
    apart = length + int(random.integers(3))
    flat = np.full(lines * apart + 2 * GUARD, filler, precision)
    matrix = flat[GUARD:-GUARD].reshape(lines, apart)[:, :length]
    matrix[:] = random.integers(-4, 5, matrix.shape)  # whole numbers, so that the sums are exact
    return matrix.T if turned else matrix, (flat, GUARD, apart, turned)


@kernel
def multiply(_: Formulas, given: tuple, afresh: bool) -> tuple[int]:
    total, left, right, shape, room = given
    add_product(total, left, right, shape, room, afresh)
    return (0,)


multiply.__module__ = "netdsl.tests"  # compiled as our own kernels are, and not as a user's


def check_products(tag, precision, gemm):
    random, room = np.random.default_rng(0), (gemm, np.full(products.PACKED, np.nan, precision))
    sizes = itertools.product((1, 4, 5, 13), (1, 7, 8, 33, 257, 600), (1, 7, 8, 17, 32, 75))
    for shape in [*sizes, (6, 3, 12_000)]:
        rows, inner, columns = shape
        for left_turned, right_turned, afresh in itertools.product((False, True), repeat=3):
            a, left = stored(random, rows, inner, left_turned, precision, np.nan)
            b, right = stored(random, inner, columns, right_turned, precision, np.nan)
            c, total = stored(random, rows, columns, False, precision, 7.5)
            expected, others = a @ b + (0 if afresh else c), total[0].size - c.size
            if afresh:
                c[:] = np.nan
            BoundKernel(multiply, (tag, (total, left, right, shape, room)))(afresh)
            assert np.array_equal(c, expected), (shape, left_turned, right_turned, afresh)
            assert np.count_nonzero(total[0] == 7.5) == others


@pytest.mark.parametrize("precision", [np.float64, np.float32])
@pytest.mark.parametrize("blas", [False, True])
def test_a_product_is_numpys(precision, blas):
    gemm = products._gemm_address(np.dtype(precision)) if blas else 0
    check_products(Narrow(), precision, gemm)


@pytest.mark.parametrize("precision", [np.float64, np.float32])
def test_so_it_is_with_the_panels_of_the_other_kind_of_processor(monkeypatch, precision):
    monkeypatch.setattr(vectors, "_PANEL", 64 + 128 - vectors._PANEL)
    compiler._translated.cache_clear()
    try:
        check_products(Wide(), precision, 0)
    finally:
        compiler._translated.cache_clear()


def test_another_processor_learns_the_same_through_blas(monkeypatch):
    model = netdsl.parse("input x[20]\nhidden h[9]: tanh\noutput y[12]: logistic\nx -> h -> y")
    data = random_patterns(model.graph, 45)

    def learned():
        return model.train("adam: batch 20, epochs 3", data=data, compiled=True).session.values

    ours = learned()
    monkeypatch.setattr(linking, "vector_bytes", lambda: 0)
    np.testing.assert_allclose(learned(), ours, rtol=1e-9)
