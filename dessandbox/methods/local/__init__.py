"""Methods that judge members on the validation rows around an instance: its region of competence."""

from dessandbox.methods.local import accuracy, diverse, knora, meta_des, potential, single

__all__ = ["accuracy", "diverse", "knora", "meta_des", "potential", "single"]
