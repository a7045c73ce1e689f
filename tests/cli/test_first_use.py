"""The slips of a first day get a message whose fix works."""

from pathlib import Path

import pandas
import pytest

from netdsl import NetError, new, parse
from netdsl.data.fields import typed_values

FLATS = pandas.DataFrame(
    {
        "district": ["Kallio", "Töölö"] * 6,
        "Area (m²)": [30.5 + 4 * i for i in range(12)],
        "floor": [1, 2, 5] * 4,
        "price": [100.5 + 21 * i for i in range(12)],
    }
)


@pytest.fixture(scope="module")
def trained():
    return new(FLATS).train("adam: epochs 0").model


def test_a_decimal_comma_among_words_is_not_two_numbers(netdsl, trained):
    trained.save("flats.net")
    assert "write `50.5` for one" in netdsl('run flats.net --input "Kallio 50,5"').errors
    assert netdsl('run flats.net --input "Kallio 50.5 2"').status == 0
    assert typed_values('"Etu Töölö",50,2') == ["Etu Töölö", 50, 2]
    assert typed_values('"rooms 2,5 or so" 1') == ["rooms 2,5 or so", 1]


@pytest.mark.parametrize("line", ["rate_1 = 0,5", "  eta=0,5"])
def test_a_decimal_comma_in_a_named_number(line):
    with pytest.raises(NetError, match=r"write `0\.5` for one"):
        parse(line)


def test_from_a_table_to_a_model(netdsl):
    FLATS.to_csv("flats.csv", index=False)
    assert "`netdsl new flats.csv -o model.net`" in netdsl("train flats.csv").errors
    FLATS.to_csv("flats.csv", index=False, encoding="cp1252")
    assert "`--encoding cp1252`" in netdsl("new flats.csv").errors
    assert netdsl("new flats.csv --encoding cp1252 -o model.net").status == 0
    assert Path("model.net").exists()


def test_a_sweep_without_quotes(netdsl):
    assert '--with "n=2 4 8"' in netdsl("compare hidden-size --with n=2 4").errors


def test_only_the_absent_column_is_named(trained):
    with pytest.raises(NetError) as caught:
        trained.run(FLATS.drop(columns="floor"))
    assert caught.value.message == 'the header lacks "floor"'


def test_a_dict_is_no_pattern(trained):
    with pytest.raises(NetError, match="are a dict"):
        trained.run({"district": "Kallio", "Area (m²)": 50, "floor": 2})


def test_a_table_prints_briefly(trained):
    expected = "<Table of 12 patterns, with the columns district, Area, floor, price, target price>"
    assert repr(trained.table(FLATS)) == expected


STEP = "input x\noutput s: logistic\nx -> s\ndata { 1 -> 1 }\nlearn backprop: rate 0.2, momentum 0.9\n"


def test_two_quantities_never_get_one_symbol(netdsl):
    Path("exam.net").write_text(STEP + 'language fi\nnotation: rate "α", output "y"', "utf-8")
    trace = netdsl("train exam.net --trace --learn 'backprop: momentum 0.9, epochs 2'").out
    assert "α·g + β·Δw′" in trace
    assert netdsl("exercise exam.net -o sheet.md").status == 0
    sheet = Path("sheet.md").read_text("utf-8").replace(" ", "")
    assert r"{\alpha}=0{,}2" in sheet
    assert r"{\beta}=0{,}9" in sheet
    assert "y_{i}-d_{i}" in sheet
    with pytest.raises(NetError, match="both `rate` and `momentum`"):
        parse(STEP + 'notation: rate "α", momentum "α"')
    assert parse(STEP + 'notation: weight "w", bias "w"').style.notation.bias == "w"
