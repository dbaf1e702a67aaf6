"""Private. What can be asked, how it is checked, and the witness. Pure: no I/O."""
