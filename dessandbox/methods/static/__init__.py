"""Methods that use the same members for every instance."""
