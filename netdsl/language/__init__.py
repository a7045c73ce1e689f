"""The .net language: reading, checking and writing."""
