"""Judges backgammon positions, with bgsage or GNU Backgammon. This project has no evaluator of its own."""
