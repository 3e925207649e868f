"""The parts of pages that only the app can have, since they change what the server holds."""
