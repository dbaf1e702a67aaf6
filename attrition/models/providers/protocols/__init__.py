"""The protocols of services that are known by their own markers, and so are read with no setting."""
