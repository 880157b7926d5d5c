"""Where logs, secrets and proofs are kept."""
