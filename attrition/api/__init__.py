"""Private home of the public functions. Import them from `attrition`."""
