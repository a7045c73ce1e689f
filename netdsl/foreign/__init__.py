"""Converts networks from the formats of other programs."""
