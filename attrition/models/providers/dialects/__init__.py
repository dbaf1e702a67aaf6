"""Messages as providers, frameworks and tracers write them, in a log or in what an app returns."""
