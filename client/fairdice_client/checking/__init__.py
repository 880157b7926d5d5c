"""Checks of the house that need what one client knows: what it agreed to, sent and saw before. No I/O."""
