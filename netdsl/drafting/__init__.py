"""Drafts a model for a table: `survey` reads it, `plan` decides what each column is, `text` writes it out."""
