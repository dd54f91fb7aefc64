"""A run's results folder: tables as CSV, figures as PNG, and a manifest that says what made them."""

import json
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from golfsim.errors import GolfError
from golfsim.files import StrPath, atomic, check_writable, write_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

FOLDER_FORMAT = 1
MANIFEST = "manifest.json"
CHECKPOINT, CHECKPOINT_RUN = ".checkpoint", "run.json"

Contents = Mapping[str, "pd.DataFrame | Figure | str"]


def is_unfinished(folder: StrPath | None) -> bool:
    return folder is not None and Path(folder, CHECKPOINT, CHECKPOINT_RUN).exists()


def check_folder(folder: StrPath, overwrite: bool, names: Iterable[str] = ()) -> None:
    """Refuses a folder that cannot be written, or in which these files would replace others.

    The files of an unfinished run are left to its checkpoint, which refuses any other run.
    """
    check_names(folder, overwrite or is_unfinished(folder), [MANIFEST, *names])


def check_names(folder: StrPath, overwrite: bool, names: Iterable[str]) -> None:
    for name in names:
        if (Path(folder) / name).is_file() and not overwrite:
            raise GolfError(f"{folder} already holds results ({name}). Choose another folder, or pass --overwrite.")
        check_writable(Path(folder) / name, overwrite)


def save_folder(
    folder: StrPath,
    manifest: Mapping[str, Any],
    contents: Contents,
    overwrite: bool,
    already_written: Iterable[str] = (),
) -> None:
    folder = Path(folder)
    check_names(folder, overwrite, [MANIFEST, *contents])
    names = [*contents, *already_written]
    outdated = [name for name in _listed_files(folder) if name not in names]
    for name, content in contents.items():
        save_file(folder / name, content)
    write_text(folder / MANIFEST, to_json({"format": FOLDER_FORMAT, **manifest, "files": names}) + "\n")
    for name in outdated:
        (folder / name).unlink()


def _listed_files(folder: Path) -> list[str]:
    """The files of the run that this one replaces."""
    try:
        manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        listed = manifest["files"] if {"format", "version", "rules"} <= manifest.keys() else []
        return [path.name for path in folder.iterdir() if path.name in list(listed) and path.is_file()]
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return []


def save_file(path: Path, content: "pd.DataFrame | Figure | str") -> None:
    import pandas as pd

    from golfsim.figures import png

    if isinstance(content, pd.DataFrame):
        content = content.map(_as_text).to_csv(index=False, lineterminator="\n")
    with atomic(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else png(content))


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
