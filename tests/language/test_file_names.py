"""File names as Windows writes them."""

import re

import pytest

import netdsl


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (r"\\server\share\t.csv", "//server/share/t.csv"),
        (r"\\\\server\\share\\t.csv", "//server/share/t.csv"),
        ("//server/share/t.csv", "//server/share/t.csv"),
        (r"\\data\\t.csv", "/data/t.csv"),
        (r"\data\t.csv", "/data/t.csv"),
    ],
)
def test_a_share_keeps_both_of_its_backslashes(typed, meant):
    (source,) = netdsl.parse(f'input x\noutput y: step\nx -> y\ndata from "{typed}"').data
    assert re.sub("^[A-Za-z]:", "", source.origin.as_posix()) == meant  # Windows adds the current drive
