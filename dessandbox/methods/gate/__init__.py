"""The learned gate, which is our own method."""

from dessandbox.methods.gate import method

__all__ = ["method"]
