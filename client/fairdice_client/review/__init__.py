"""Goes through a match with the engine, and tells its luck from its play."""
