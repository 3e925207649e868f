"""Columns of saved predictions: what the user marks (`marks`), and the members that the values show (`members`)."""
