"""Private. The state machine, its store, and running, replaying and forking it."""
