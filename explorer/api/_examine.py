"""Examining a model from a script, and the report that the command writes too."""

from html import escape
from os import PathLike
from pathlib import Path

from explorer.api._models import AnyModel, open_model
from explorer.api._results import ResultDict, as_html, as_line
from explorer.core.atomic import check_replaceable, write_text
from explorer.core.progress import with_progress
from explorer.examine.findings import Examination, Finding
from explorer.examine.questions import examine_model


def examine(model: AnyModel, *, out: str | PathLike[str] | None = None) -> ResultDict:
    """Run every analysis that suits a model, with the default settings: `examine`.

    The result has the `findings`, and the questions that were `skipped`, each with why. `out` names
    an HTML file to write them to.
    """
    if out is not None:
        check_replaceable(Path(out))  # now, and not after minutes of work
    found = with_progress(examine_model(open_model(model)))
    if out is not None:
        write_report(found, Path(out))
    return _Result(found)


class _Result(ResultDict):
    def __init__(self, found: Examination) -> None:
        super().__init__(found.record())
        self._found = found

    def __repr__(self) -> str:
        return "\n".join([*map(in_words, self._found.findings), not_asked(self._found)])

    def _repr_html_(self) -> str:
        return f'<div class="tex2jax_ignore mathjax_ignore">{_body(self._found)}</div>'


def in_words(finding: Finding) -> str:
    return "\n  ".join([finding.question, *map(as_line, finding.statements)])


def not_asked(found: Examination) -> str:
    return "\n".join(f"Skipped: {it.question} {it.why}" for it in found.skipped)


def _body(found: Examination) -> str:
    parts = [
        f"<h2>{escape(it.question)}</h2>{as_html(it.statements, it.chart)}" for it in found.findings
    ]
    skipped = "".join(f"<li>{escape(f'{it.question} {it.why}')}</li>" for it in found.skipped)
    return "\n".join([*parts, f"<h2>Skipped</h2><ul>{skipped}</ul>" * bool(skipped)])


def write_report(found: Examination, path: Path) -> None:
    title = escape(f"An examination of {found.model}")
    write_text(
        path,
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        "<style>:root { color-scheme: light dark; } h2 { font-size: 1.2em; margin-top: 2em; } "
        "body { font: 15px/1.5 system-ui, sans-serif; max-width: 50em; margin: 2em auto; }</style>"
        f"</head>\n<body><h1>{title}</h1>\n{_body(found)}</body></html>\n",
    )
