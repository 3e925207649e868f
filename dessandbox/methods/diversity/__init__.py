"""Yaşar Sağlam and Street's search for members that agree nearby and differ far away."""

from dessandbox.methods.diversity import variants

__all__ = ["variants"]
