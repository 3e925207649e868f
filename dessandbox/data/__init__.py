"""Data sets: the catalog, generators, file reading, and the split."""
