"""A TOML file as people type it, with messages that name the line."""

import re
import tomllib
from collections.abc import Collection
from typing import Any

from gamedyn.errors import GamedynError, brief
from gamedyn.games.formats.source import Source
from gamedyn.games.formats.toml_bulk import load
from gamedyn.games.formats.toml_places import Entry
from gamedyn.spelling import canonical

BACKSLASH_REMEDY = "Put text with a backslash in single quotes"


class Document:
    """A table whose keys may be in any letter case, with the place of each."""

    def __init__(self, table: dict[str, Any], place: Entry) -> None:
        self.values: dict[str, Any] = {}
        self.places: dict[str, Entry] = {}
        for key, value in table.items():
            name = canonical(key)
            if name in self.values:
                raise GamedynError(f"{place.under(key)}: {name} is given twice. Keep one.")
            self.values[name], self.places[name] = value, place.under(key)

    @classmethod
    def read(cls, source: Source, version: int, tables: Collection[str] = ()) -> "Document":
        """A whole file. Its optional `format` must be this version. `tables` may hold arrays."""
        document = cls(_parse(source, tables), Entry(source))
        if str(given := document.values.pop("format", version)) != str(version):
            raise GamedynError(
                f"{document.places['format']}: this gamedyn reads format {version}, not {brief(given)}. "
                "Upgrade it, or correct the line."
            )
        return document

    def get(self, key: str, kind: type, description: str) -> Any:
        value = self.values.get(key, kind())
        if not isinstance(value, kind):
            raise GamedynError(f"{self.places[key]}: {key} must be {description}, not {brief(value)}.")
        return value


def _parse(source: Source, tables: Collection[str]) -> dict[str, Any]:
    try:
        return load(source.text, tables)
    except (ValueError, RecursionError) as error:
        cause, line = str(error).partition(" (at ")[0], re.search(r"\(at line (\d+)", str(error))
        place = f"{source.name}, line {line[1]}" if line else source.place(len(source.text.rstrip()))
        if not isinstance(error, tomllib.TOMLDecodeError):
            place, cause = source.name, "a number is too long or lists are nested too deeply"
        remedy = 'Check the brackets and commas, and put names and fractions in straight quotes, as in "1/3"'
        if "overwrite" in cause or "twice" in cause:
            cause, remedy = "this key is repeated", "Keep one"
        elif "\\" in cause:
            remedy = BACKSLASH_REMEDY
        elif line and "\xa0" in source.text.split("\n")[int(line[1]) - 1]:
            remedy = "Replace the line's non-breaking spaces with plain ones"
        raise GamedynError(f"{place}: {cause[0].lower()}{cause[1:]}. {remedy}.") from None
