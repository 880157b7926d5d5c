"""The rules that a table enforces. A referee knows nothing of how the dice are made."""
