"""TOD-ProcBench's three tasks, on conversations generated from the policies."""
