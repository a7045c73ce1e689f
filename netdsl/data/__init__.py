"""Pattern sets: tables, built-ins, splits and scaling."""
