"""Plays two bots against each other with no server, and says which is better."""
