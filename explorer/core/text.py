"""Text and JSON as people save them."""

import codecs
import json
import re
from pathlib import Path
from typing import Any

from explorer.core import limits
from explorer.core.errors import InputError, about

# JSON can spell half of a surrogate pair, which is no character and cannot be written again.
_HALF_A_PAIR = re.compile(r"\\(?i:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f][0-9a-f]{2}))")


def decode(raw: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252 as text whose lines end in a line feed."""
    try:
        text = raw.decode(_encoding(raw))
    except UnicodeDecodeError:
        text = raw.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _encoding(raw: bytes) -> str:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if raw[:2].count(0) == 1:  # an ASCII character in UTF-16 without a byte-order mark
        return "utf-16-le" if raw[0] else "utf-16-be"
    return "utf-8-sig"


def read_text(path: Path) -> str:
    with about(path):
        limits.TEXT_BYTES.check(path.stat().st_size)
        text = decode(path.read_bytes())
        if "\0" in text:
            raise InputError("this is a binary file, not text")
        if not text or text.isspace():
            raise InputError("the file is empty")
        return text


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


def counted(number: int, noun: str, plural: str = "") -> str:
    """`counted(3, "pebble")` is "3 pebbles"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def as_sentence(clause: str) -> str:
    """With a capital and one full stop."""
    return f"{clause[:1].upper()}{clause[1:].rstrip('.')}."
