"""A run's results folder: tables as CSV, figures as PNG, and a manifest that says what made them."""

import json
import math
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from golfsim.errors import GolfError, check_format
from golfsim.files import StrPath, atomic, check_writable, write_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

FOLDER_FORMAT = 1
MANIFEST = "manifest.json"
CHECKPOINT = ".checkpoint"
CHECKPOINT_RUN = "run.json"
STAGE_FILE = re.compile(r"stages-[0-9]{9}-[0-9]{9}\.json")
_RESULT_SUFFIXES = (".csv", ".png", ".html", ".parquet", ".toml")

Contents = Mapping[str, "pd.DataFrame | Figure | str"]


def is_unfinished(folder: StrPath | None) -> bool:
    """Whether golfsim has a checkpoint there. Other programs use the same names."""
    if folder is None or not os.path.isfile(path := Path(folder, CHECKPOINT, CHECKPOINT_RUN)):
        return False
    has_stages = any(STAGE_FILE.fullmatch(name) for name in os.listdir(path.parent))
    with path.open("rb") as file:
        return has_stages or bool(re.match(rb'{\s*"format":[^,]*,\s*"edition', file.read(100)))


def check_folder(folder: StrPath, overwrite: bool, names: Iterable[str]) -> None:
    """Refuses a folder that cannot be written, or in which these files would replace others.

    The files of an unfinished run are left to its checkpoint, which refuses any other run.
    """
    check_names(folder, overwrite or is_unfinished(folder), [MANIFEST, *names])


def check_names(folder: StrPath, overwrite: bool, names: Iterable[str]) -> None:
    for name in names:
        if os.path.isfile(Path(folder, name)) and not overwrite:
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
        check_format(manifest["format"], FOLDER_FORMAT)
        is_ours = {"command", "version"} <= manifest.keys() and {"rules", "suite"} & manifest.keys()
        listed = list(manifest["files"]) if is_ours else []
        results = [path for path in folder.iterdir() if path.name in listed and path.suffix in _RESULT_SUFFIXES]
        return [path.name for path in results if path.is_file() and not path.is_symlink()]
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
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
