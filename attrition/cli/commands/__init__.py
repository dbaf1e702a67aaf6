"""One module for each family of commands. Each has `register(app)` and imports the library only when called."""
