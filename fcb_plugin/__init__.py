"""FCB compares schedulers under the same demand. The public names are in `fcb_plugin.api`.

PYTEST_DONT_REWRITE: the `fcb` command imports this package before pytest could.
"""

__version__ = "0.1.0"
