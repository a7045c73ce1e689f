"""The netdsl command: arguments in, tables out."""
