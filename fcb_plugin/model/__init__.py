"""What is asked of a row and what a run records. Pure."""
