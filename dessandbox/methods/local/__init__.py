"""Methods that judge members on the validation rows around an instance: its region of competence."""
