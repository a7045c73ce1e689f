"""What the `learn` and `prune` steps share: base classes, defaults, stops and restarts."""
