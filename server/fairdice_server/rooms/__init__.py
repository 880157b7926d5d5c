"""The logs in memory: deciding commands, keeping deadlines and sending events to listeners."""
