"""Whatever is shown for checking by pencil rounds a half away from zero."""

import math
import random
import sys
from decimal import ROUND_HALF_UP, Context, Decimal

import pytest

import netdsl
from netdsl import errors, style
from netdsl.arithmetic.numbers import number
from netdsl.rounding import formatted, rounded
from netdsl.terms import Number


def by_pencil(value, places):
    return float(value.quantize(Decimal(10) ** -places, ROUND_HALF_UP))


def test_sums_of_short_numbers_round_as_in_decimal_arithmetic():
    dice, halves = random.Random(1), 0
    for _ in range(20_000):
        w, x, b = (Decimal(dice.randint(-300, 300)) / 100 for _ in range(3))
        exact, computed = w * x + b, float(w) * float(x) + float(b)
        halves += abs(exact) * 1000 % 1 == Decimal("0.5")
        assert rounded(computed, 3) == float(formatted(computed, ".3f")) == by_pencil(exact, 3)
        if exact:
            two_digits = float(Context(2, ROUND_HALF_UP).plus(exact))
            assert float(formatted(computed, ".2g")) == float(formatted(computed, ".1e")) == two_digits
    assert halves > 1000


def test_all_else_rounds_as_ever():
    dice = random.Random(2)
    values = [dice.gauss(0, 1) * 10.0 ** dice.randint(-12, 4) for _ in range(2000)]
    extremes = [0.0, -0.0, 0.1234499999, 1e13, 1e300, sys.float_info.max, 5e-324, math.inf, math.nan, 7]
    for value in values + extremes:
        for spec in ("z.4f", ",.0f", "g", "#.5g", ".2e", ".1%", ","):
            assert formatted(value, spec) == format(value, spec)
        assert repr(rounded(value, 400)) == repr(float(value))


@pytest.mark.parametrize(
    ("value", "shown"),
    [(22.78125, "22.7813"), (-22.78125, "−22.7813"), (0.12345, "0.1235"), (0.1 * 0.2345, "0.0235")],
)
def test_a_worked_number(value, shown):
    assert str(Number(value)) == style.decimal(value, ".4f") == shown


def test_twelve_digits_shares_and_reports():
    assert str(Number(0.5 + 2**-13, 12)) == "0.500122070313"
    assert errors.percent(13 / 16) == style.percent(13 / 16, 1) == "81.3%"
    assert number(1.03125) == "1.0313"


def test_the_key_of_an_exam():
    model = netdsl.parse("input x\noutput y: linear, threshold 0\nx -> y: 6.75\ndata {\n3.375 -> 0\n}")
    key = model.exercise("forward").text("md", solutions=True)
    assert "22.7813" in key and "22.7812" not in key


def test_a_half_that_is_taken_away_is_shown_in_full():
    text = "input x\noutput y: linear, threshold 0\nx -> y: 1.5\ndata {\n1.25 -> 0.375\n}"
    key = netdsl.parse(text).exercise(learn="delta: rate 0.05").text("md", solutions=True)
    assert "1.5 - 0.09375 = 1.4063" in key
