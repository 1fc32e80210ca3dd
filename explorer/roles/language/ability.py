"""Whether a model can do a template's task by itself, before anything is edited."""

import re

from explorer.core.jobs import Job, Progress, quietly
from explorer.core.settings import Record
from explorer.roles.language.study import Study
from explorer.roles.language.template import Sentence, Template, first_line
from explorer.roles.scores import Rate

_SHOWN, _CHECKED = 6, 48
_ABLE = 0.6  # of the sentences of every frame; to guess between two nouns gives a half


class Example(Record):
    sentence: str
    output: str
    right: bool | None
    """None if the template has no answer."""


class Ability(Record):
    examples: tuple[Example, ...]
    frames: dict[str, Rate] = {}  # noqa: RUF012
    """How often the output is the answer, for each frame. It is empty if there is no answer."""
    generates: bool = True
    complete: bool = True

    @property
    def rate(self) -> Rate:
        rates = self.frames.values()
        return Rate(sum(it.right for it in rates), sum(it.tried for it in rates))

    @property
    def able(self) -> bool | None:
        return all(it.share >= _ABLE for it in self.frames.values()) if self.frames else None


def check_ability(study: Study) -> Job[Ability]:
    """Run some of the template's sentences. The first few come early, as a partial result."""
    template = study.template
    checked = bool(template.answer) and study.generates
    count = max(_CHECKED, 8 * len(template.frames)) if checked else _SHOWN
    sentences = template.sample(count, study.settings.seed + 1)
    if not study.generates:
        lines = [Example(sentence=template.line(it), output="", right=None) for it in sentences]
        return Ability(examples=tuple(lines), generates=False)
    yield Progress("Running the model")
    for some in (sentences[:_SHOWN], sentences):
        outputs = yield from quietly(study.outputs(some, {}))
        examples = tuple(
            Example(
                sentence=template.line(it),
                output=output.text,
                right=is_answer(template, it, output.text) if checked else None,
            )
            for it, output in zip(some, outputs, strict=True)
        )
        yield Progress(partial=Ability(examples=examples, complete=False))
    frames: dict[str, list[bool]] = {}
    for sentence, example in zip(sentences, examples, strict=True):
        if example.right is not None:
            frames.setdefault(template.frames[sentence.frame], []).append(example.right)
    return Ability(examples=examples, frames={it: Rate.of(frames[it]) for it in frames})


def is_answer(template: Template, sentence: Sentence, output: str) -> bool:
    """The first line must hold the answer, and no rival for a slot that the answer names."""
    line, answer = first_line(output), template.fill(template.answer, sentence)
    held = dict(sentence.fillers)
    rivals = [
        held[other]
        for pair in template.pairs(sentence.frame)
        for slot, other in (pair, pair[::-1])
        if _holds(answer, held[slot]) and not _holds(answer, held[other])
    ]
    return _holds(line, answer) and not any(_holds(line, rival) for rival in rivals)


def _holds(text: str, part: str) -> bool:
    """Case, spacing and a closing full stop do not count, but a word must be whole."""
    words = map(re.escape, part.strip().rstrip(".").split())
    pattern = r"(?<![a-z0-9])" + r"\s*".join(words) + r"(?![a-z0-9])"
    return bool(re.search(pattern, text, re.IGNORECASE))
