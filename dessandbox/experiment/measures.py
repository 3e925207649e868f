"""The measures, for the layers that score experiments. They are defined beside the methods, which choose by them."""

from dessandbox.methods.measures import MEASURE, MEASURES, VOTE_SHARES

__all__ = ["MEASURE", "MEASURES", "VOTE_SHARES"]
