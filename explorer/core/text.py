"""Text and JSON as people save them."""

import gzip
import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from explorer.core import limits
from explorer.core.errors import InputError, about, refusing

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
# JSON can spell half of a surrogate pair, which is no character and cannot be written again.
_HALF_A_PAIR = re.compile(r"\\(?i:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f][0-9a-f]{2}))")


def decode(raw: bytes) -> str:
    """Turn UTF-8, UTF-16 or Windows-1252 into text whose lines end in a line feed."""
    import chardet  # slow to import

    found = chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError("this is a binary file, not text")
    text = raw.decode(found["encoding"], errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    """Read a text file, which is unpacked first if its name ends in .gz."""
    with about(path):
        limits.TEXT_BYTES.check(path.stat().st_size)
        text = decode(_unpacked(path) if path.suffix.lower() == ".gz" else path.read_bytes())
        if "\0" in text:
            raise InputError("this is a binary file, not text")
        if not text or text.isspace():
            raise InputError("the file is empty")
        return text


def _unpacked(path: Path) -> bytes:
    with refusing("a damaged gzip file"), gzip.open(path) as stream:
        raw = stream.read(limits.TEXT_BYTES.most + 1)
    limits.TEXT_BYTES.check_so_far(len(raw))
    return raw


def parse_json(text: str) -> Any:
    try:
        return json.loads(_HALF_A_PAIR.sub(lambda found: r"\ufffd" if found[1] else found[0], text))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InputError(f"{place}: not valid JSON ({error.msg.lower()})") from error
    except RecursionError as error:
        raise InputError("the JSON is nested too deeply") from error
    except ValueError as error:
        raise InputError("the JSON holds a number with too many digits") from error


def read_json(path: Path) -> Any:
    with about(path):
        return parse_json(read_text(path))


def refuse_near_misses(
    keys: Iterable[str], known: Collection[str], short: Mapping[str, str] | None = None
) -> None:
    """Refuse a JSON key that is probably a mistyped known key, which is itself absent.

    `short` gives the abbreviations and synonyms that people use, each with the key that is meant.
    """
    given = {key.strip().lower(): key for key in keys}
    absent = [key for key in known if key not in given]
    for key in given.keys() - set(known):
        meant = [(short or {}).get(key), *get_close_matches(key, absent, 1, cutoff=0.8)]
        if right := next((it for it in meant if it in absent), None):
            raise InputError(f"there is no key `{given[key]}`; did you mean `{right}`?")


def listed(names: Sequence[str], most: int = 6) -> str:
    """Join names as "a, b and c", and count those past the first few."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def clipped(text: str, most: int) -> str:
    """Shorten a text to at most so many characters, the last of which is then an ellipsis."""
    return text if len(text) <= most else f"{text[: most - 1]}…"


def counted(number: int, noun: str, plural: str = "") -> str:
    """`counted(3, "pebble")` is "3 pebbles"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def as_sentence(clause: str) -> str:
    """Add a full stop, and a capital unless the first word is a path or a model's name."""
    first = clause[:1] if "/" in clause.partition(" ")[0] else clause[:1].upper()
    return f"{first}{clause[1:].rstrip('.')}."
