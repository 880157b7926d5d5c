"""How a game's dice are made. A scheme knows nothing of the rules being played."""
