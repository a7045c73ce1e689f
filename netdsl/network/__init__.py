"""The network as a networkx graph: neuron kinds, groups, layers and checks."""
