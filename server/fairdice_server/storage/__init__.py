"""Making things durable: the committer, the keys, and SQLite and PostgreSQL behind one interface."""
