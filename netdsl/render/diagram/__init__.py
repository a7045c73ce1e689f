"""From a graph to a Scene: all the geometry of a diagram."""
