"""Private. Metrics, statistics, diagnosis, shrinking and the report."""
