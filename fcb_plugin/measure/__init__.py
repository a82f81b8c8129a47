"""The only place that runs a row."""
