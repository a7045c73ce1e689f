"""The pruning methods, one to a file."""

from netdsl.learning.step import Step

METHODS: dict[str, type[Step]] = {}
