"""The live picture. Python computes its frames, and the script in `dessandbox/web` looks them up and draws."""
