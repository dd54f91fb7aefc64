"""Naming a game's tables in the cache."""

import hashlib
import json
from pathlib import Path

from golfsim.files import cache_root
from golfsim.rules.keys import BETWEEN_HOLES
from golfsim.rules.model import Rules


def label_of(rules: Rules, table_format: int | str) -> str:
    """It is kept with the tables, so that they are never taken for another game's."""
    return json.dumps({"format": table_format, "rules": rules.model_dump(exclude=BETWEEN_HOLES)}, sort_keys=True)


def place_of(label: str) -> Path:
    return cache_root() / "solutions" / hashlib.sha256(label.encode()).hexdigest()[:24]
