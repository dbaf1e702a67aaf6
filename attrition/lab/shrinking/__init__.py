"""The search for the shortest conversation that still fails."""
