"""Selection methods. Importing a method's module registers it."""

from dessandbox.methods import diversity, local, multilabel, static

__all__ = ["diversity", "local", "multilabel", "static"]
