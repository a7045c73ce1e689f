"""The engine's arithmetic, written out as one would work it by hand."""
