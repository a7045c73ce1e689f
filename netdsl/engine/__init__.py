"""The simulator: a graph as flat arrays, and the kernels that run on them.

translation, circuit, parameters    the graph as arrays, and where each weight and threshold stands
buffers                             what the kernels read and write
forward, backward                   the two passes
descent, local                      how a rule's formula is applied
simulator, epochs, trace            presenting a set once; epoch after epoch; copies for onlookers
speed/                              changes no result, and can be left unread
"""
