"""Feature sources that need no other program or model."""
