"""Questions asked of a network: comparisons, lesions, separability and logic."""
