"""What `fairdice scene` does."""
