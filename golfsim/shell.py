"""Commands that golfsim prints for people to paste."""

import re
import shlex


def command_line(*words: str) -> str:
    """Double quotes work in sh, PowerShell and cmd.exe alike. A word that none could share is quoted for sh."""
    return " ".join(["golfsim", *map(_quoted, words)])


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w./:=+-]+", word):
        return word
    return shlex.quote(word) if re.search(r'["$`!%\\]', word) else f'"{word}"'
