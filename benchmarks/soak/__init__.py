"""Long runs: faults under load, losing a node, capacity, and a hostile neighbour. All on loopback."""
