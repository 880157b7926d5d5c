"""Who may come in, and where they sit: limits for each address, tickets, tokens and pairing."""
