"""Checking many files at once, and judging their dice."""
