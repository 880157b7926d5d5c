"""A table: an append-only log of events, and the one state machine that house, client and verifier share."""
