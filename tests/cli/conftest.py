import json
import shlex
from dataclasses import dataclass

import pytest

from netdsl.cli.main import execute


@dataclass
class Ran:
    status: int
    out: str
    errors: str

    @property
    def json(self):
        assert self.status == 0, self.errors
        return json.loads(self.out)


def words(line):
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    lexer.escape = ""  # on Windows a backslash parts folders
    return list(lexer)


@pytest.fixture
def netdsl(tmp_path, monkeypatch, capsys):
    """Carries out a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda line: Ran(execute(words(line)), *capsys.readouterr())
