"""Reading the host, judging its fitness, and sharing it."""
