"""The `fcb` command."""
