"""A game master's, a player's or a spectator's side of a scene."""
