"""Service procedures: conditional policies, a simulated customer, and ground truth that is computed."""
