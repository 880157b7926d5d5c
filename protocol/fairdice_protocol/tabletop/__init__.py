"""Dice for tabletop games."""
