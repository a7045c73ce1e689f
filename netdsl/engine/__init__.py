"""The simulator: a graph as flat arrays, and the kernels that run on them.

translation, circuit, parameters    the graph as arrays, and where each weight and threshold stands
expansion                           the same with no shared weight and no delayed link, for the kernels
buffers, patterns                   what the kernels read and write
forward, backward, dropout          the two passes
descent, local, sharing             how a rule's formula is applied
contexts, sequences, settling       pass after pass, where links are delayed
stage                               a set, and buffers to suit it
simulator, epochs, trace            presenting a set once; epoch after epoch; copies for onlookers
speed/, native/                     faster arrangements, and the compiler: they change no result
"""
