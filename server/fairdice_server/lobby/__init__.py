"""From a connection's opening message to its place at a table or in a scene."""
