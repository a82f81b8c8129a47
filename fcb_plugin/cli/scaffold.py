"""`fcb new-row`: a copy of the worked example under a new name."""

import shlex
from argparse import Namespace
from pathlib import Path

import msgspec

from ..errors import InputError
from ..identity import source_files
from ..model.units import label
from ..rows.catalogue import discover
from ..toml import blaming

EXAMPLE = "asyncio"


def run(arguments: Namespace) -> int:
    folder, rows = Path(arguments.name), discover()
    with blaming("name"):
        name = label(folder.name)
    if name in (*rows, "all"):
        raise InputError(f"the name {name} is taken by FCB; choose another")
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise InputError(f"cannot create {folder}: {error.strerror}; choose another name") from None
    for path in source_files(rows[EXAMPLE].folder):
        text = path.read_text(encoding="utf-8")
        if path.name == "row.toml":
            text = text.replace(
                f'name = "{EXAMPLE}"', f"name = {msgspec.json.encode(name).decode()}"
            )
            text = text.replace('when = "fallback"\n', "")
        (folder / path.name).write_text(text, encoding="utf-8")
    options = shlex.join([f"--fcb-row-dir={folder}", f"--fcb-rows={name}"])
    print(f"Created {folder}: a working row on asyncio. Its scheduler is row.py.")
    print(f"Check it: fcb controls {options}\nRun it:   fcb smoke {options}")
    return 0
