"""Methods that learn who is right from the features. A member's label is 1 on the rows it gets right."""
