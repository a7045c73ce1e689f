"""What is only there for speed: when to compile the kernels, and faster arrangements of the same sums."""
