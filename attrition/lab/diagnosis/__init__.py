"""Why each failure happened, and which failures are one weakness."""
