"""The `fairdice` command."""
