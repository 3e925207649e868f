"""One data set with its split and pool, and the methods that are tried on it."""
