"""FCB compares schedulers under the same demand. The public names are in `fcb_plugin.api`."""

__version__ = "0.1.0"
