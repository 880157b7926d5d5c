"""How a bot decides: which play to make, when to double and when to take."""
