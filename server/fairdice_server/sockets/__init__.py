"""WebSocket connections. They carry messages and decide nothing."""
