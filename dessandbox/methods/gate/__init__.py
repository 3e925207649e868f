"""The learned gate, which is our own method."""
