"""Output formats. They only format: every call and turn comes from the prediction."""
