"""Reading a table as one of the kinds that the subjects take, with the user's answers if any."""

import fnmatch
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from explorer.core.errors import InputError
from explorer.core.notes import note
from explorer.core.tables import graphs, samples
from explorer.core.tables.rows import Delimited
from explorer.core.tables.table import DataTable, Usual, shaped
from explorer.core.text import listed

Column = str | int
"""A heading, a pattern such as "z*", a position from 1, or a range such as "3-9" or "3-"."""
Columns = Mapping[str, Column | Iterable[Column]]


class Answers(NamedTuple):
    """What the user has said of a file. Whatever is left out is guessed."""

    columns: tuple[tuple[str, Column], ...] = ()
    """Roles, each with a column that has it. In a file of arrays, a column is an array."""
    header_line: int | None = None
    """Where the header stands, or 0 if there is none."""
    kind: str = ""

    @classmethod
    def of(cls, columns: Columns | None = None, header_line: int | None = None) -> "Answers":
        """Take a script's keywords, in which one string may list columns with commas."""
        if not isinstance(columns, Mapping | None):
            raise InputError('`columns` gives each role its columns, as in {"factor": ["a", "b"]}')
        pairs: list[tuple[str, Column]] = []
        for role, given in (columns or {}).items():
            named = given.split(",") if isinstance(given, str) else given
            pairs += [(role, it) for it in ([named] if isinstance(named, int) else named)]
        return cls(tuple(pairs), header_line)


class UnclearError(InputError):
    """A file that cannot be read without asking. The window asks in the import dialog."""

    doubt = ""

    @classmethod
    def plainly(cls, doubt: str, advice: str = "") -> "UnclearError":
        error = cls(doubt + advice)
        error.doubt = doubt
        return error

    @classmethod
    def because(cls, doubt: str, columns: Mapping[str, str]) -> "UnclearError":
        """Name the flags and the keyword that would confirm the best guess, `columns`."""
        flags = " ".join(_flag(f"{role}={its}") for role, its in columns.items())
        return cls.plainly(doubt, f". Say what to read, as with {flags} (in a script, {columns=})")


def _flag(value: str) -> str:
    return f"--columns {value}" if re.fullmatch(r"[\w=,./-]+", value) else f'--columns "{value}"'


class Kind(NamedTuple):
    title: str
    summary: str
    roles: tuple[str, ...]
    """A role that ends in + may have several columns, and one that ends in ? may have none."""
    usual: Usual
    guess: Callable[[Delimited, DataTable], DataTable]

    @property
    def role_names(self) -> list[str]:
        return [role.rstrip("+?") for role in self.roles]


KINDS = {
    "edges": Kind(
        "Edges of a graph",
        "Each row is an edge from its source to its target. An adjacency list has many targets.",
        ("source+", "target+"),
        graphs.ends_named,
        graphs.guess_edges,
    ),
    "matrix": Kind(
        "Adjacency matrix",
        "A number other than 0 is an edge from its row's node to its column's node.",
        ("name?", "node+"),
        lambda cells: (),
        graphs.guess_matrix,
    ),
    "pairs": Kind(
        "Pairs of sequences",
        "Each row is an input and its output, for a network to be trained on.",
        ("input", "output"),
        samples.pairs_named,
        samples.guess_pairs,
    ),
    "encodings": Kind(
        "Encodings of sequences",
        "Each row is a sequence and the vector that your model made of it.",
        ("sequence", "vector+", "roles?"),
        samples.sequence_named,
        samples.guess_encodings,
    ),
    "sentences": Kind(
        "Sentences to encode",
        "Each row holds a sentence, for a pretrained model to encode.",
        ("sentence",),
        samples.sequence_named,
        samples.guess_sentences,
    ),
    "codes": Kind(
        "Factors and codes",
        "Each row is a sample's factors, and the code or message that your model made of it.",
        ("factor+", "code+?", "message+?", "group?"),
        samples.codes_named,
        samples.guess_codes,
    ),
    "examples": Kind(
        "Examples of a function",
        "Each row gives the inputs and the output, for a composition to be learned from.",
        ("input+", "output"),
        samples.output_named,
        samples.guess_examples,
    ),
    "images": Kind(
        "Images and their factors",
        "Each row names an image file and gives its factors. Rows of one group, such as one "
        "photograph, stay on one side of a split.",
        ("image", "factor+", "group?"),
        lambda cells: (),
        samples.guess_images,
    ),
}


def guess(text: Delimited, kind: str, answers: Answers = Answers()) -> DataTable:
    """Find the header and give each column a role, as a table of this kind would have them."""
    named = {str(column).strip().lower() for _, column in answers.columns}

    def usual(cells: list[str]) -> Sequence[int]:
        asked = [at for at, it in enumerate(cells) if it.lower() in named and not it.isdecimal()]
        return asked or KINDS[kind].usual(cells)

    table = shaped(text, usual, answers.header_line).but(kind=kind)
    if not table.rows:
        raise InputError(f"there are no {'edges' if kind == 'edges' else 'rows'} below the header")
    table = KINDS[kind].guess(text, table).but(kind=kind)
    return _answered(table, answers) if answers.columns else table


def guesses(
    text: Delimited, kinds: Collection[str], answers: Answers = Answers()
) -> list[DataTable]:
    """Guess for each kind that the answers leave open, and put the likeliest first."""
    given = {role for role, _ in answers.columns}
    kinds = [answers.kind] if answers.kind in kinds else kinds
    if not (left := [kind for kind in kinds if given <= set(KINDS[kind].role_names)]):
        choices = " or ".join(listed(KINDS[kind].role_names) for kind in kinds)
        raise InputError(f"columns cannot be {listed(sorted(given))} here; the roles are {choices}")
    return sorted((guess(text, kind, answers) for kind in left), key=lambda table: -table.fit)


def read_table(
    text: Delimited, kinds: Collection[str], answers: Answers = Answers(), wanted: str = ""
) -> DataTable:
    """Read a table as the likeliest of `kinds`, or as the `wanted` one unless it is plainly not."""
    best, *others = guesses(text, kinds, answers)
    rival = next((it for it in others if it.kind == wanted), None)
    return settled(rival if rival and (best.fit < 2 or not rival.doubt) else best)


def settled(table: DataTable) -> DataTable:
    """Refuse a guess that is in doubt, and note what any other leaves out."""
    if doubt := table.doubt or fault_in(table.kind, table.roles):
        needed = [it.rstrip("+?") for it in KINDS[table.kind].roles if "?" not in it]
        used = dict.fromkeys([*needed, *filter(None, table.roles)])
        raise UnclearError.because(doubt, {it: _spelt(table, table.having(it)) for it in used})
    unused = [at for at, role in enumerate(table.roles) if not role and any(table.column(at))]
    if unused[:1] == [0] and not table.headings[0] and (table.header or table.counts_rows(0)):
        table = table.noting("The first column was taken as row names.")
        del unused[0]
    if unused:
        table = table.noting(f"Not used: {listed([table.title(at) for at in unused])}.")
    note(*table.notes)
    return table


def fault_in(kind: str, roles: Sequence[str]) -> str:
    """Say why columns with these roles make no table of this kind, or nothing if they do."""
    for spelt, role in zip(KINDS[kind].roles, KINDS[kind].role_names, strict=True):
        if role not in roles and "?" not in spelt:
            return f"no column has the role “{role}”"
        if roles.count(role) > 1 and "+" not in spelt:
            return f"only one column can have the role “{role}”"
    if kind == "codes" and not {"code", "message"} & set(roles):
        return "no column has the role “code” or “message”"
    if roles.count("source") > 1 and roles.count("target") > 1:
        return "either the sources or the targets must stand in one column"
    return ""


def _answered(table: DataTable, answers: Answers) -> DataTable:
    """Give the named columns their roles. The other roles stay as guessed, on what is left."""
    given: dict[int, str] = {}
    for role, column in answers.columns:
        for at in positions(column, table.headings):
            if given.setdefault(at, role) != role:
                raise InputError(f"{table.title(at)} cannot be both {given[at]} and {role}")
    asked = set(given.values())
    kept = ("" if role in asked or answers.kind else role for role in table.roles)
    roles = [given.get(at, role) for at, role in enumerate(kept)]
    if table.kind == "codes" and not answers.kind and not asked & {"code", "message"}:
        table, roles = _with_the_other_codes(table, roles)
    fit = table.fit + 10 * (not fault_in(table.kind, roles))
    return table.but(roles=tuple(roles), doubt="", fit=fit)


def _with_the_other_codes(table: DataTable, roles: list[str]) -> tuple[DataTable, list[str]]:
    """Once the factors are named, the numbers that were taken for factors are codes after all."""
    if not table.headed(samples.CODE):
        some = {"code", "message"} & set(roles)
        left = table.holding("fraction", "vector") + ([] if some else table.holding("integer"))
        roles = [
            "code" if not it and at in left and table.roles[at] else it
            for at, it in enumerate(roles)
        ]
    codes = [table.title(at) for at, role in enumerate(roles) if role == "code"]
    return table.noting(f"The codes are {listed(codes)}.") if codes else table, roles


def positions(column: Column, headings: Sequence[str]) -> Sequence[int]:
    """Find the columns that the user means, counted from 0."""
    name = str(column).strip().lower()
    lowered = [heading.lower() for heading in headings]
    if isinstance(column, str) and name in lowered:
        return [lowered.index(name)]
    if span := re.fullmatch(r"(\d{1,9})(-(\d{0,9}))?", name):
        first, last = int(span[1]), int(span[3] or len(headings)) if span[2] else int(span[1])
        if 1 <= first <= last <= len(headings):
            return range(first - 1, last)
    elif found := [at for at, it in enumerate(lowered) if it and fnmatch.fnmatchcase(it, name)]:
        return found
    known = f", headed {listed([it for it in headings if it], 12)}" * any(headings)
    raise InputError(f"there is no column {column}; there are {len(headings):,}{known}")


def _spelt(table: DataTable, columns: Sequence[int]) -> str:
    """Spell columns as `positions` reads them."""
    names = [table.headings[at] for at in columns]
    if not columns:
        return "COLUMN"
    if len(columns) <= 6 and all(
        it and "," not in it and table.headings.count(it) == 1 for it in names
    ):
        return ",".join(names)
    chosen = set(columns)
    firsts = [at + 1 for at in columns if at - 1 not in chosen]
    lasts = [at + 1 for at in columns if at + 1 not in chosen]
    spans = zip(firsts, lasts, strict=True)
    return ",".join(
        f"{a}" if a == b and str(a) not in table.headings else f"{a}-{b}" for a, b in spans
    )
