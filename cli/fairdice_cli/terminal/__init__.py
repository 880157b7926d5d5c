"""Backgammon in a terminal."""
