import math

import numpy as np
import pytest
from numpy.polynomial import Polynomial

from netdsl.steps.line_search import FLAT, Probe, search

GUESSES = [1e-6, 1e-3, 0.1, 1.0, 10.0, 1e3]


def searched(height, slope, guess):
    probes = []

    def probe(t):
        probes.append(Probe(t, float(height(t)), float(slope(t))))
        return probes[-1]

    start = probe(0.0)
    return start, search(probe, start, guess), probes[1:]


@pytest.mark.parametrize("guess", GUESSES)
def test_it_ends_low_and_flat_on_any_quartic(guess):
    random = np.random.default_rng(0)
    for _ in range(200):
        height = Polynomial(
            [random.normal(), -random.uniform(0.1, 2), *random.normal(size=2), random.uniform(0.01, 1)]
        )
        start, found, probes = searched(height, height.deriv(), guess)
        assert found.height == min(probe.height for probe in probes) < start.height
        assert abs(found.slope) <= FLAT * -start.slope


@pytest.mark.parametrize("guess", [1.0, 2.0, 5.0, 50.0])
def test_the_second_probe_is_a_parabolas_minimum(guess):
    _, found, probes = searched(lambda t: (t - 3) ** 2, lambda t: 2 * (t - 3), guess)
    assert (found.distance, len(probes)) == (pytest.approx(3), 2)


@pytest.mark.parametrize("wall", [math.inf, math.nan])
@pytest.mark.parametrize("guess", GUESSES)
def test_it_comes_back_from_an_overflow(wall, guess):
    _, found, _ = searched(
        lambda t: (t - 3) ** 2 if t < 4 else wall, lambda t: 2 * (t - 3) if t < 4 else wall, guess
    )
    assert found.distance == pytest.approx(3, rel=FLAT)


def test_it_gives_up_at_once_where_the_gain_is_lost_in_rounding():
    start, found, probes = searched(lambda t: 1 + 1e-18 * (t - 1) ** 2, lambda t: 2e-18 * (t - 1), 1.0)
    assert (found, len(probes)) == (start, 1)
