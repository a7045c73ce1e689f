"""Plots of what a network learns."""
