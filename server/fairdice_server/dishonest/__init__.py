"""A house that cheats on purpose, for testing clients. The real server imports nothing from here."""
