"""Methods that weigh what it costs to ask a member."""
