"""TOML as people type it, in rule files and in `--set`."""

import re
import tomllib
from collections.abc import Callable
from typing import Any, TypeVar

from golfsim.errors import GolfError, quoted
from golfsim.files import StrPath, open_text
from golfsim.rules.cards import plain_text

T = TypeVar("T")

_LONGEST_FILE = 100_000
# A string, a comment, or a bare word in a value's place (after = [ or , and not itself a key).
_TOKEN = re.compile(r""""[^"\n]*"|'[^'\n]*'|#.*|(?<=[=\[,])(?P<space>\s*)(?P<word>\w[\w -]*?)(?=\s*(?:[,\]}#]|$))""")


def parse_toml(text: str) -> dict[str, Any]:
    """Reads TOML, allowing for curly quotes, `True` and words that lack their quotes."""
    text = plain_text(text) + "\n"
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:
            return tomllib.loads("\n".join(_quote_words(line) for line in text.split("\n")))
    except RecursionError:
        raise GolfError("Its brackets are nested too deeply.") from None
    except ValueError as error:
        place = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.rstrip().rpartition("\n")[2]
        reason = str(error).replace("Cannot overwrite a value", "A key is given twice")
        raise GolfError(f"{reason}: {quoted(line.strip())}. Write each rule once, as key = value.") from None


def read_toml(path: StrPath, kind: str, build: Callable[[dict[str, Any]], T]) -> T:
    """What `build` makes of a file's keys. Any complaint names the file."""
    with open_text(path) as file:
        text = file.read(_LONGEST_FILE + 1)
    try:
        if len(text) > _LONGEST_FILE:
            raise GolfError(f"A {kind} file has at most {_LONGEST_FILE:,} characters.")
        return build(parse_toml(text))
    except GolfError as error:
        raise error.within(f"{path}: ") from None


def _quote_words(line: str) -> str:
    if "=" not in line:
        return line
    return _TOKEN.sub(lambda token: f'{token["space"]}"{token["word"]}"' if _is_word(token["word"]) else token[0], line)


def _is_word(text: str | None) -> bool:
    return bool(text) and not re.fullmatch(r"[\d_]+|true|false", text or "")


def parse_setting(setting: str) -> tuple[str, Any]:
    """The key and the value of `KEY=VALUE`, where the value is TOML or bare words."""
    key, equals, text = plain_text(setting).partition("=")
    if not equals or not key.strip() or not text.strip():
        raise GolfError(f"--set needs KEY=VALUE, such as jokers=2, not {quoted(setting)}.")
    try:
        (value,) = parse_toml(f"value = {text}").values()
    except ValueError:
        value = text.strip()
    return key.strip(), value
