"""Patterns: data statements, loading, classes, splits, scaling and accuracy. `readers/` reads files."""
