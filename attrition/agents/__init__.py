"""Private. All that talks: the endpoint client, synthesis, targets, the judge and behaviours."""
