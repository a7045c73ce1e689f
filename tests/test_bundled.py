"""A bundled model's tables go wherever the model goes."""

import pytest

import netdsl
from netdsl.bundled import example
from netdsl.errors import FileError


@pytest.mark.parametrize("name", [name for name, lesson in netdsl.examples().items() if lesson.tables])
def test_a_copy_finds_its_table(name, tmp_path):
    example(name).copy(tmp_path / "first.net")
    assert netdsl.load(example(name).copy(tmp_path)).check().sets.keys() >= {"train"}
    for table in example(name).tables:
        assert (tmp_path / table.name).read_bytes() == table.read_bytes()


def test_a_copy_leaves_another_table_of_that_name_alone(tmp_path):
    (tmp_path / "letters.csv").write_text("mine")
    with pytest.raises(FileError, match=r"letters\.csv exists already"):
        example("hopfield").copy(tmp_path)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"letters.csv": "mine"}
