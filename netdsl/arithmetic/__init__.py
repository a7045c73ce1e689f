"""The engine's figures as sums that a pencil can check. Rules word their updates with these."""
