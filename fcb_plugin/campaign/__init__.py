"""Running a plan: a keeper owns the receipt, and a station on each host runs the cells."""
