"""Where FCB finds its own files, and where it keeps the user's."""

import os
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
INSTALLED = (PACKAGE / "bundle").is_dir()
#: Holds native/, tests/ and receipts/: the checkout, or its mirror inside an installed package.
ROOT = PACKAGE / "bundle" if INSTALLED else PACKAGE.parent
#: The pytest items that ship in the package.
SHIPPED_TESTS = [ROOT / "tests" / name for name in ("battery", "controls", "guards", "mutants")]


def _xdg(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).absolute() / "fcb"


def build_cache() -> Path:
    return _xdg("XDG_CACHE_HOME", ".cache")


def reference_file() -> Path:
    return _xdg("XDG_STATE_HOME", ".local/state") / "reference.json"


def default_receipts() -> Path:
    here = Path.cwd()
    return (ROOT if here.is_relative_to(ROOT) else here) / "receipts" / "local"


def search_path() -> str:
    """PATH, then the toolchains that `make` installed into this environment."""
    installed = Path(sys.prefix) / "toolchains" / "bin"
    return os.pathsep.join([os.environ.get("PATH", os.defpath), str(installed)])
