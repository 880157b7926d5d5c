"""How the load client speaks to each peer: what its own client would send, over a WebSocket from the start."""
