"""Backgammon and its variants: positions, plays, the cube, matches and match files."""
