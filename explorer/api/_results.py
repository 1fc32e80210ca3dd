"""Results are dicts and lists that also show their verdict, as text and in a notebook."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from explorer.core.charts import ChartData
from explorer.core.dag import Dag
from explorer.core.statement import Statement
from explorer.core.text import clipped

_MOST_ROWS, _MOST_COLUMNS, _LONGEST = 40, 12, 160
_SIGNS = {True: "✓ ", False: "✗ ", None: ""}
_COLOURS = {True: "#00875f", False: "#d55e00", None: "#8a93a3"}

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 400
_SHORT.maxlevel, _SHORT.maxlist, _SHORT.maxdict = 3, 8, 8


def as_line(statement: Statement) -> str:
    return _SIGNS[statement.holds] + statement.full_text


def as_html(statements: Sequence[Statement], picture: ChartData | Dag | None) -> str:
    from explorer.api._pictures import svg_of

    verdicts = "".join(
        f'<p style="border-left:4px solid {_COLOURS[it.holds]};padding-left:.7em">'
        f"<strong>{_SIGNS[it.holds]}{escape(it.headline)}</strong><br>"
        f"{escape(f'{it.sentence} {it.basis}')}</p>"
        for it in statements
    )
    return verdicts if picture is None else verdicts + svg_of(picture)


class _Shown:
    _statements: Sequence[Statement] = ()
    _picture: ChartData | Dag | None = None

    def _rows(self) -> list[list[str]]:
        raise NotImplementedError

    def __repr__(self) -> str:
        lines = list(map(as_line, self._statements))
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(lines + ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows])

    def _repr_html_(self) -> str:
        shown = as_html(self._statements, self._picture)
        cell = '<td style="text-align:left">{}</td>'.format
        rows = "".join(f"<tr>{''.join(map(cell, map(escape, it)))}</tr>" for it in self._rows())
        return (
            f'<div class="tex2jax_ignore mathjax_ignore">{shown}'
            f"<details{'' if '<svg' in shown else ' open'}><summary>Values</summary>"
            f"<table>{rows}</table></details></div>"
        )


class ResultDict(_Shown, dict[str, Any]):
    """A dict with the keys that the command prints with `--json`."""

    def __init__(
        self,
        record: Mapping[str, Any] | Iterable[tuple[str, Any]] = (),
        statements: Sequence[Statement] = (),
        picture: ChartData | Dag | None = None,
    ) -> None:
        super().__init__(record)
        self._statements, self._picture = statements, picture

    def _rows(self) -> list[list[str]]:
        return _cut([[str(key), clipped(_short(value), _LONGEST)] for key, value in self.items()])


class ResultList(_Shown, list[dict[str, Any]]):
    """A list of such dicts."""

    def __init__(
        self,
        records: Iterable[dict[str, Any]] = (),
        statements: Sequence[Statement] = (),
        picture: ChartData | None = None,
    ) -> None:
        super().__init__(records)
        self._statements, self._picture = statements, picture

    def _rows(self) -> list[list[str]]:
        plain = (k for it in self for k, value in it.items() if not isinstance(value, list | dict))
        keys = list(dict.fromkeys(plain))
        more = ["…"] * (len(keys) > _MOST_COLUMNS)
        keys = keys[:_MOST_COLUMNS]
        return _cut([keys + more, *([_short(it.get(key)) for key in keys] + more for it in self)])


def _cut(rows: list[list[str]]) -> list[list[str]]:
    if len(rows) <= _MOST_ROWS:
        return rows
    last = f"and {len(rows) - _MOST_ROWS:,} more"
    return [*rows[:_MOST_ROWS], [last, *[""] * (len(rows[0]) - 1)]]


def _short(value: object) -> str:
    if isinstance(value, dict):  # reprlib would sort it
        items = [f"{key}: {_short(its)}" for key, its in list(value.items())[: _SHORT.maxdict]]
        return f"{{{', '.join(items + ['...'] * (len(value) > len(items)))}}}"
    try:
        return f"{value:.6g}" if isinstance(value, float) else _SHORT.repr(value)
    except ValueError:  # Python refuses to write an integer of thousands of digits
        return "a very large number"
