"""Pieces of pages that only show something."""
