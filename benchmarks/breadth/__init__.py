"""Every feature through every interface, at its usual size and at ten times that."""
