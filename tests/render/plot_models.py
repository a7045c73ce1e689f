"""Small networks with windows, delayed links and settling, for the tests of plots."""

TEXTS = {
    "ticks": """
input x
hidden h[3]: tanh
output y: linear
x -> h -> y
h ~> h
data {
  0.5 -> .
  -1  -> 0.5
  0.2 -> -1
  ---
  1   -> .
  0.2 -> 1
  0.7 -> 0.2
}
learn backprop: rate 0.1, epochs 4
""",
    "stream": """
input x[4]: classes "a" "b" "c" "d"
hidden h[3]: tanh
output y[4]: softmax
x -> h -> y
h ~> h
data {
"""
    + "\n".join(f"{now} -> {then}" for now, then in zip("abacadabac", "bacadabac.", strict=True))
    + """
}
learn rprop: epochs 12
""",
    "recall": """
input x[3, 4]
output s[3, 4]: sign, fixed_threshold, start x
s <-> s
data {
  1 1 1 1   -1 -1 -1 -1   1 1 -1 -1 -> 1 1 1 1   -1 -1 -1 -1   1 1 -1 -1
  1 -1 1 -1   1 -1 1 -1   1 -1 1 -1 -> 1 -1 1 -1   1 -1 1 -1   1 -1 1 -1
}
settle: order shuffled
learn hebb
""",
    "planes": """
input x[5, 5]
hidden f[2, 4, 4]: tanh, shared_threshold
hidden p[2, 2, 2]: max
hidden g[3, 1, 1]: tanh
output y[2]: softmax
x -> f: window 2 2, shared
f -> p: window 2 2, stride 2
p -> g: window 2 2, shared
g -> y
data {
  0 0 1 0 0   0 0 1 0 0   0 0 1 0 0   0 0 1 0 0   0 0 1 0 0 -> I
  1 0 0 0 0   1 0 0 0 0   1 0 0 0 0   1 0 0 0 0   1 1 1 1 1 -> L
}
learn backprop: rate 0.1, epochs 3
""",
}
