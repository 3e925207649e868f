"""Selection methods. Importing a method's module registers it."""

# ruff: noqa: F401
from dessandbox.methods.cost import cascade, router
from dessandbox.methods.diversity import variants
from dessandbox.methods.gate import method
from dessandbox.methods.local import accuracy, diverse, knora, meta_des, potential, single
from dessandbox.methods.multilabel import ibep, marginal, pcc, powerset
from dessandbox.methods.static import best, best_ensemble, greedy
