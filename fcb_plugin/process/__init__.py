"""Child processes that cannot outlive the harness."""
