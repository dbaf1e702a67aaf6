"""Private. What to run: settings, packs, and the scripts that the graph plays."""
