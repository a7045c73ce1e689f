"""Exam sheets with their solutions, made from a model; and the classic table of a training."""
