"""Widgets that change a setting."""
