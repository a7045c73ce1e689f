"""The learning rules, one to a file."""

from netdsl.learning.step import Step

RULES: dict[str, type[Step]] = {}
