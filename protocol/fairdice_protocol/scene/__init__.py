"""A game master's room, as a signed log like a table's: hidden rolls, open rolls and sealed rounds."""
