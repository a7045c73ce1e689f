"""A study (a network with its data and steps), and how it is run and trained."""
