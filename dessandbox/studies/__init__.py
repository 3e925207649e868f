"""Many setups over many splits: running, storing, statistics and reports."""
