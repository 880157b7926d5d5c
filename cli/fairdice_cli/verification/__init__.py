"""From a file and its trust anchors to a verdict, and from a verdict to plain words."""
