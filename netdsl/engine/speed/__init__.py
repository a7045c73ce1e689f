"""What is only there for speed: compiling the kernels, and faster arrangements of the same sums."""
