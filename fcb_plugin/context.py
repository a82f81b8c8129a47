"""What a pytest session knows of FCB. An xdist worker takes it from its controller."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pytest

from .errors import FcbError
from .model.plan import Plan
from .options import OPTIONS, ROW_DIRS_INI
from .paths import default_receipts
from .receipts.files import fresh_name
from .rows.catalogue import discover
from .settings import Settings, resolve, select_rows

WORKER_INPUT = "fcb"
_KEY = pytest.StashKey["Context"]()


@dataclass(frozen=True)
class Context:
    settings: Settings
    #: The folder, among the receipts, of this session's runs outside a campaign.
    session: str
    #: The name of the host that this process runs on.
    host: str = "local"

    @cached_property
    def checks(self) -> Path:
        return self.settings.receipts / self.session

    def for_worker(self, host: str | None) -> dict[str, Any]:
        """Another host keeps the ledgers that authorize it in its own receipts folder."""
        return {
            "plan": msgspec.json.encode(self.settings.plan),
            "row_dirs": [str(folder) for folder in self.settings.row_dirs],
            "receipts": None if host else str(self.settings.receipts),
            "session": self.session,
            "host": host or self.host,
        }


def _from_controller(given: dict[str, Any]) -> Context:
    plan = msgspec.json.decode(given["plan"], type=Plan)
    row_dirs = tuple(map(Path, given["row_dirs"]))
    catalogue = discover(row_dirs)
    select_rows(plan.rows, catalogue)
    settings = Settings(plan, catalogue, row_dirs, Path(given["receipts"] or default_receipts()))
    return Context(settings, given["session"], given["host"])


def context(config: pytest.Config) -> Context:
    if _KEY not in config.stash:
        try:
            if given := getattr(config, "workerinput", {}).get(WORKER_INPUT):
                config.stash[_KEY] = _from_controller(given)
            else:
                options = {name: config.getoption(name) for name in OPTIONS}
                settings = resolve(options, config.getini(ROW_DIRS_INI))
                config.stash[_KEY] = Context(settings, fresh_name("checks"))
        except FcbError as error:
            raise pytest.UsageError(str(error)) from None
    return config.stash[_KEY]
