"""The options that pytest and the `fcb` command share. Imports nothing, so it costs nothing."""

ROW_DIRS_INI = "fcb_row_dirs"

#: name: (what it takes, or None for a switch; help)
OPTIONS = {
    "--host-dedicated": (None, "run the official campaign: this host does nothing else"),
    "--fcb-rehearse": (None, "run the battery on any host, stamped development"),
    "--fcb-rows": ("A,B", "rows that must run, or `all` (default: those installed)"),
    "--fcb-row-dir": ("DIR", "add the row in DIR, or those in its subfolders (repeatable)"),
    "--fcb-workloads": ("A,B", "built-in workloads by name, or TOML files"),
    "--fcb-repeats": ("N", "blocks for each workload"),
    "--fcb-window": ("SECONDS", "the length of a B run, such as 2 or 500ms"),
    "--fcb-counters": ("LEVEL", "the counters required: hardware, software or none"),
    "--fcb-cpus": ("LIST", "the carriers, such as 2-5; the source takes another CPU"),
    "--fcb-seed": ("N", "seeds the schedules and the order of the rows"),
    "--fcb-plan": ("FILE", "a TOML plan; options override it"),
    "--fcb-receipts": ("DIR", "where receipts go (default: receipts/local)"),
    "--fcb-resume": ("CAMPAIGN", "carry on an interrupted campaign"),
}
