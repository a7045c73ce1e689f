"""Pictures: diagrams, plots and slides."""
