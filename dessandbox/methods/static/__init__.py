"""Methods that use the same members for every instance."""

from dessandbox.methods.static import best, best_ensemble, greedy

__all__ = ["best", "best_ensemble", "greedy"]
