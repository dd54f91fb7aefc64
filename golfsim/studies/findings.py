"""What a study has measured, before it is put into words or drawn."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]
Tables = dict[str, list[Row]]


@dataclass(frozen=True)
class Findings:
    tables: Tables
    notes: Mapping[str, Any] = field(default_factory=dict)  # whatever else its template or its charts need
    facts: Mapping[str, Any] = field(default_factory=dict)  # for the top level of the JSON
    files: Mapping[str, str] = field(default_factory=dict)  # by name, beside the report
    setting: str = ""  # in words, if it is not the one asked for
