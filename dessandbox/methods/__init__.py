"""Selection methods. Importing a method's module registers it."""

from dessandbox.methods import diversity, gate, local, multilabel, static

__all__ = ["diversity", "gate", "local", "multilabel", "static"]
