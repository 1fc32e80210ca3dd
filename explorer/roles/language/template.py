"""A template: a prompt, frames with named slots, and the fillers of each slot."""

import json
import math
import random
import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib import resources
from itertools import combinations, product
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from explorer.core import limits
from explorer.core.errors import InputError, about, refusing
from explorer.core.settings import Record
from explorer.core.text import read_text
from explorer.roles.own.sentences import split_sentence
from explorer.roles.task import Tokens, WordError

SHIPPED = ("translation", "questions", "copying", "sentences")
SENTENCE = "sentence"
"""The name that stands for the filled frame in a prompt or an answer."""

_SLOT = re.compile(r"\{(\w+)\}")


class Sentence(NamedTuple):
    frame: int
    fillers: tuple[tuple[str, str], ...]
    """Each slot of the frame and the prompt, with its filler."""

    def with_fillers(self, changes: Mapping[str, str]) -> "Sentence":
        fillers = tuple((slot, changes.get(slot, filler)) for slot, filler in self.fillers)
        return Sentence(self.frame, fillers)

    def swapped(self, one: str, other: str) -> "Sentence":
        held = dict(self.fillers)
        return self.with_fillers({one: held[other], other: held[one]})


class Word(NamedTuple):
    text: str
    slot: str = ""
    """Empty for a word of the frame itself."""


class Template(Record):
    model_config = ConfigDict(extra="forbid")

    prompt: str = "{sentence}"
    frames: tuple[str, ...]
    fillers: dict[str, tuple[str, ...]]
    tokens: int = Field(default=16, ge=1, le=512)
    """How many to generate."""
    answer: str = ""
    """What the output should say, such as "{agent}", if that is known."""

    @field_validator("frames")
    @classmethod
    def _composed(cls, frames: tuple[str, ...]) -> tuple[str, ...]:
        """Accents are composed, as they are in the words that a frame is split into."""
        return tuple(unicodedata.normalize("NFC", frame) for frame in frames)

    @field_validator("fillers")
    @classmethod
    def _tidy(cls, fillers: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        return {
            slot: tuple(dict.fromkeys(filter(None, map(str.strip, cls._composed(its)))))
            for slot, its in fillers.items()
        }

    @model_validator(mode="after")
    def _complete(self) -> Self:
        limits.FILLERS.check(sum(map(len, self.fillers.values())))
        limits.FRAMES.check(len(self.frames))
        if not self.frames or len(set(self.frames)) < len(self.frames):
            raise ValueError("a template needs at least one frame, and no frame twice")
        if SENTENCE not in slots_in(self.prompt):
            raise ValueError("the prompt needs {sentence} where the frame goes")
        for number, frame in enumerate(self.frames):
            if not slots_in(frame) or SENTENCE in slots_in(frame):
                raise ValueError(f"frame {number + 1} needs a slot of its own, such as {{agent}}")
            slots = self.slots(number)
            if empty := [slot for slot in slots if not self.fillers.get(slot)]:
                raise ValueError(f"the slot {{{empty[0]}}} has no fillers")
            if absent := set(slots_in(self.answer)) - {SENTENCE, *slots}:
                raise ValueError(
                    f"the answer has {{{min(absent)}}}, and frame {number + 1} has not"
                )
        if not self.sample(1, 0):
            raise ValueError("there are too few fillers, since a sentence uses none twice")
        return self

    def slots(self, frame: int) -> list[str]:
        """Those of the prompt and then those of the frame, in the order in which they stand."""
        return [it for it in slots_in(self.prompt + self.frames[frame]) if it != SENTENCE]

    def pairs(self, frame: int) -> list[tuple[str, str]]:
        """The slots that share fillers, and so can be swapped."""
        both = combinations(self.slots(frame), 2)
        return [(a, b) for a, b in both if not set(self.fillers[a]).isdisjoint(self.fillers[b])]

    def swaps(self, sentence: Sentence) -> list[tuple[str, str]]:
        return [it for it in self.pairs(sentence.frame) if self.allows(sentence.swapped(*it))]

    def replacements(self, sentence: Sentence, slot: str) -> list[str]:
        used = dict(sentence.fillers).values()
        return [filler for filler in self.fillers[slot] if filler not in used]

    def allows(self, sentence: Sentence) -> bool:
        distinct = len({filler for _, filler in sentence.fillers}) == len(sentence.fillers)
        return distinct and all(filler in self.fillers[slot] for slot, filler in sentence.fillers)

    def sample(self, count: int, seed: int) -> list[Sentence]:
        """Draw different sentences, with the frames in turn. There may be fewer than `count`."""
        draw = random.Random(seed)
        streams = [self._draws(frame, count, draw) for frame in range(len(self.frames))]
        found: list[Sentence] = []
        while len(found) < count and (more := [it for s in streams if (it := next(s, None))]):
            found += more
        return found[:count]

    def _draws(self, frame: int, count: int, draw: random.Random) -> Iterator[Sentence]:
        slots, tries = self.slots(frame), 4 * count + 500
        lists = [self.fillers[slot] for slot in slots]
        if math.prod(map(len, lists)) <= tries:
            rows = iter(draw.sample(every := list(product(*lists)), len(every)))
        else:
            rows = (tuple(map(draw.choice, lists)) for _ in range(tries))
        seen = set()
        for row in rows:
            if row not in seen and len(set(row)) == len(row):
                seen.add(row)
                yield Sentence(frame, tuple(zip(slots, row, strict=True)))

    # A sentence as text

    def fill(self, text: str, sentence: Sentence) -> str:
        """Fill the slots of the prompt, the answer or a frame."""
        held = dict(sentence.fillers)
        frame = self.frames[sentence.frame]
        return _SLOT.sub(
            lambda slot: self.fill(frame, sentence) if slot[1] == SENTENCE else held[slot[1]], text
        )

    def text(self, sentence: Sentence) -> str:
        return self.fill(self.frames[sentence.frame], sentence)

    def line(self, sentence: Sentence) -> str:
        """The sentence, after the fillers of any slots that stand in the prompt alone."""
        return self.fill(self._line(sentence.frame), sentence)

    def abridged(self, output: str, rival: str | None = None) -> str:
        """Cut an output to the line that holds the answer, since a causal model writes on after it.

        It stays whole if only its later lines tell it from `rival`, which it is compared with.
        """
        differs_later = rival and rival != output and first_line(rival) == first_line(output)
        return first_line(output) if self.answer and not differs_later else output

    def words(self, sentence: Sentence) -> list[Word]:
        """The words of its line. A filler counts as one word."""
        held = dict(sentence.fillers)
        return [
            Word(held.get(slot, text), slot) for text, slot in _words(self._line(sentence.frame))
        ]

    def sequence(self, sentence: Sentence) -> Tokens:
        return tuple(word.text for word in self.words(sentence))

    def sentence(self, sequence: Tokens) -> Sentence:
        return self.parse(" ".join(sequence))

    def parse(self, line: str) -> Sentence:
        """Find the sentence that a typed line is, whatever its spacing."""
        typed = "".join(line.split())
        for frame in range(len(self.frames)):
            words = _words(self._line(frame))
            options = [
                {"".join(it.split()): it for it in (self.fillers[slot] if slot else [text])}
                for text, slot in words
            ]
            pattern = "".join(f"({'|'.join(map(re.escape, its))})" for its in options)
            if match := re.fullmatch(pattern, typed):
                parts = zip(words, options, match.groups(), strict=True)
                held = {word.slot: its[found] for word, its, found in parts}
                sentence = Sentence(frame, tuple((it, held[it]) for it in self.slots(frame)))
                if not self.allows(sentence):
                    raise WordError("A sentence uses no filler twice.")
                return sentence
        raise WordError("That is no sentence of the template. Add its frame or its fillers there.")

    def _line(self, frame: int) -> str:
        outside = [it for it in self.slots(frame) if it not in slots_in(self.frames[frame])]
        return "".join(f"{{{slot}}}: " for slot in outside) + self.frames[frame]


def first_line(output: str) -> str:
    return output.strip().partition("\n")[0]


def slots_in(text: str) -> list[str]:
    return list(dict.fromkeys(_SLOT.findall(text)))


def pieces(text: str) -> list[Word]:
    """Split a prompt or a frame into its slots and the stretches of text between them."""
    parts = _SLOT.split(text)
    return [Word("", it) if at % 2 else Word(it) for at, it in enumerate(parts) if it]


@lru_cache(256)
def _words(frame: str) -> list[Word]:
    return [
        word
        for piece in pieces(frame)
        for word in ([piece] if piece.slot else map(Word, split_sentence(piece.text)))
    ]


@cache
def shipped(name: str) -> Template:
    file = resources.files("explorer.resources") / f"templates/{name}.json"
    return Template.model_validate_json(file.read_bytes())


def usual_template(kind: str) -> Template:
    """Choose the shipped template that small models of this kind can do."""
    return shipped({"causal": "copying", "encoder-decoder": "translation"}.get(kind, "sentences"))


def read_template(given: str | PathLike[str] | Mapping[str, Any]) -> Template:
    """Take a template's keys, a JSON file of them, or the name of a shipped template."""
    if isinstance(given, Mapping):
        return Template.checked(given)
    if given in SHIPPED and not Path(given).is_file():
        return shipped(str(given))
    with about(path := Path(given)):
        if not path.suffix and not path.exists():
            raise InputError(f"there is no such file. The shipped templates: {', '.join(SHIPPED)}")
        text = read_text(path)
        with refusing("it is not JSON"):
            keys = json.loads(text)
        if not isinstance(keys, dict):
            raise InputError("expected an object with a prompt, frames and fillers")
        return Template.checked(keys)
