"""A run's results folder: tables as CSV, figures as PNG, and a manifest that says what made them."""

import hashlib
import json
import math
import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from golfsim.errors import GolfError, check_format
from golfsim.files import StrPath, is_input, remove_leftovers, write_bytes, write_text
from golfsim.safekeeping import OVERWRITE, changed_since_written, check_writable

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

FOLDER_FORMAT = 1
MANIFEST = "manifest.json"
CHECKPOINT = ".checkpoint"
CHECKPOINT_RUN = "run.json"
STAGE_FILE = re.compile(r"stages-[0-9]{9}-[0-9]{9}\.json")
_RESULT_SUFFIXES = (".csv", ".png", ".html", ".parquet", ".toml")
_CHECKOUT_SECONDS = 1  # by which a copy or a checkout of a folder may leave its files newer than its manifest

Contents = Mapping[str, "pd.DataFrame | Figure | str"]


def is_unfinished(folder: StrPath | None) -> bool:
    """Whether golfsim has a checkpoint there. Other programs use the same names."""
    if folder is None or not os.path.isfile(path := Path(folder, CHECKPOINT, CHECKPOINT_RUN)):
        return False
    return any(STAGE_FILE.fullmatch(name) for name in os.listdir(path.parent)) or bool(_account_in(path))


def _account_in(path: Path) -> dict[str, Any]:
    """The content of a manifest or of a checkpoint's account of its run, or nothing if golfsim did not write it."""
    with suppress(OSError, ValueError, TypeError, AttributeError, RecursionError):
        account = json.loads(path.read_bytes())
        if {"format", "command", "version"} <= account.keys() and {"rules", "suite"} & account.keys():
            return dict(account)
    return {}


def check_folder(folder: Path, overwrite: bool, names: Iterable[str]) -> None:
    """Refuses a folder that cannot be written, or in which these files would replace others.

    The files of an unfinished run are left to its checkpoint, which refuses any other run.
    """
    check_names(folder, overwrite or is_unfinished(folder), [MANIFEST, *names])


def check_names(folder: Path, overwrite: bool, names: Collection[str]) -> None:
    for name in names:
        if os.path.isfile(folder / name) and not overwrite and not is_input(folder / name):
            remedy = "Choose another folder, or pass " + OVERWRITE + "."
            raise GolfError(f"{folder} already holds results ({name}).", remedy)
        check_writable(folder / name, overwrite)
    for path in _earlier_results(folder):
        if path.name in names and _has_changed(path):
            raise changed_since_written(path)


def _earlier_results(folder: Path) -> list[Path]:
    """The files that the folder's manifest lists."""
    manifest = _account_in(folder / MANIFEST)
    with suppress(GolfError, KeyError, TypeError):
        check_format(manifest["format"], FOLDER_FORMAT)
        listed = [path for path in folder.iterdir() if path.name in list(manifest["files"])]
        return [path for path in listed if path.suffix in _RESULT_SUFFIXES and path.is_file() and not path.is_symlink()]
    return []


def _has_changed(result: Path) -> bool:
    """A manifest from before 0.4.0 has no digests. It was written last, so a newer file has been edited."""
    manifest = result.with_name(MANIFEST)
    digests = _account_in(manifest).get("sha256")
    if isinstance(digests, dict):
        return digests.get(result.name) != _digest(result)
    return result.stat().st_mtime > manifest.stat().st_mtime + _CHECKOUT_SECONDS


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def clear_for(folder: Path, names: Collection[str]) -> None:
    """Removes the results of the run that is being replaced, but for any that this one reads or that were edited.

    The manifest goes too, so that a kill cannot leave it beside results that it does not describe.
    """
    for path in _earlier_results(folder):
        if path.name not in names and not is_input(path) and not _has_changed(path):
            path.unlink()
    (folder / MANIFEST).unlink(missing_ok=True)
    remove_leftovers(folder, [MANIFEST, *names])


def write_manifest(folder: Path, manifest: Mapping[str, Any], names: Collection[str]) -> None:
    files = {"files": list(names), "sha256": {name: _digest(folder / name) for name in names}}
    write_text(folder / MANIFEST, to_json({"format": FOLDER_FORMAT, **manifest, **files}) + "\n")


def as_bytes(content: "pd.DataFrame | Figure | str") -> bytes:
    import pandas as pd

    from golfsim.figures import png

    if isinstance(content, pd.DataFrame):
        content = content.map(_as_text).to_csv(index=False, lineterminator="\n")
    return content.encode() if isinstance(content, str) else png(content)


def save_file(path: Path, content: "pd.DataFrame | Figure | str") -> None:
    write_bytes(path, as_bytes(content))


def _as_text(cell: Any) -> Any:
    """Keeps a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def to_json(value: Any) -> str:
    """Strict JSON, in which a figure that could not be worked out is null."""
    return json.dumps(_finite(value), indent=2, allow_nan=False)


def _finite(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _finite(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(entry) for entry in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
