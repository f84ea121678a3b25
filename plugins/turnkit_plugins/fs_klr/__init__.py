"""Fixed-size kernel logistic regression."""
