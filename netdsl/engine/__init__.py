"""The simulator: a graph as flat arrays, and the kernels that run on them."""
