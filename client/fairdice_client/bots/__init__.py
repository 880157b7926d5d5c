"""Bots: ordinary clients that decide for themselves."""
