"""The live picture: Python computes it in pieces, and the script in `web/` looks them up and draws."""
