"""Guessing the columns of tables whose rows are samples: sequences, codes, examples or images."""

import re
from collections import Counter
from collections.abc import Sequence

from explorer.core.tables.cells import KIND_IN_HEADING, NUMERIC
from explorer.core.tables.rows import Delimited
from explorer.core.tables.table import NAMED, DataTable, matching

OUTPUT = r"y|output|label|target|result|value"
"""The headings of an example's output."""

_SEQUENCE = r"(sequence|sentence|text|input|in|source|src|command|token|word)s?"
_FIRST = rf"{_SEQUENCE}|(input|source|src)[ _.-]\w+|question|prompt|utterance|query|original"
_SECOND = (
    r"(output|out|target|tgt|trg|action|answer|response|completion|translation|parse|program)s?"
    r"|(output|target|tgt|action)[ _.-]\w+|logical[ _.-]?form|lf|meaning|semantics"
)
_ROW_NAME = r"#|unnamed: ?\d+|no\.?|(.*[_ .-])?(id|idx|index|row)s?"
_ABOUT_A_SEQUENCE = r"(.*[_ .-])?(label|class|split|fold|len|length|count)e?s?|(n|num)_\w+"
_VECTOR = r"(.*[_ .-])?(embedding|emb|encoding|vector|vec|hidden|state|feature|representation)s?"
CODE = r"(code|z|mu|latent|dim|emb(edding)?|h|feat(ure)?|rep(resentation)?|mean)s?[ _.-]?\d*"
_MESSAGE = r"(message|msg|symbol)s?[ _.-]?\d*"
_FACTOR = r"factors?([ _.:-].*|\d*)"
_REMARK = r"(note|comment|remark|description)s?"
_GROUP = r"(source|photo|photograph|content)([ _]?(id|image))?|.+[:(\[]\s*content\s*[)\]]?"
_SAMPLE = 2000  # rows
_FEWEST_SEQUENCES = 20


def _row_names(table: DataTable) -> list[int]:
    """Find the columns that only number or name the rows."""
    found = set(table.headed(_ROW_NAME))
    if table.header and not table.headings[0] and table.contents[0] == "integer":
        found.add(0)
    return sorted(found | {at for at in table.holding("integer") if table.counts_rows(at)})


def _distinct(table: DataTable, at: int) -> float:
    """Return the share of a column's cells that differ."""
    column = table.column(at, _SAMPLE)
    return len(set(column)) / len(column)


def _words(table: DataTable, at: int) -> float:
    """Return the mean number of words in a column's cells."""
    column = table.column(at, _SAMPLE)
    return sum(len(cell.split()) for cell in column) / len(column)


def _stem(heading: str) -> str:
    return re.sub(r"\d+", "0", heading)


# Pairs of sequences


def pairs_named(headings: Sequence[str]) -> list[int]:
    first = matching(_SEQUENCE, headings) or matching(_FIRST, headings)
    second = [at for at in matching(_SECOND, headings) if at not in first[:1]]
    return [first[0], second[0]] if first and second else []


def guess_pairs(text: Delimited, table: DataTable) -> DataTable:
    labelled = table.width - 1 in _labels(table, range(table.width)) and not table.rises(0)
    if table.shifted and not text.quoted and (labelled or _words(table, 0) > 1):
        table = table.unshifted()
    columns, doubt = pairs_named(table.headings), ""
    if not columns:
        columns = [at for at in range(table.width) if any(table.column(at, _SAMPLE))]
        for unwanted in (_row_names(table), _labels(table, columns)):
            for at in reversed(unwanted):
                if len(columns) > 2 and at in columns:
                    columns.remove(at)
        if len(columns) < 2:
            return table.with_roles(0, "no row has two columns, an input and an output")
        if len(columns) > 2 and table.column(columns[2], _SAMPLE).count("") * 2 < len(table.rows):
            doubt = "more than two columns could be the inputs and the outputs"
        table = table if table.header else _with_unusual_header(table, columns[:2])
    first, second = columns[:2]
    if {table.contents[first], table.contents[second]} & {"vector"}:
        doubt = "a column holds vectors, so these seem to be encodings and not pairs"
    inputs = table.column(first, _SAMPLE)
    pairs = set(zip(inputs, table.column(second, _SAMPLE), strict=True))
    # An input has one output, where a node may have many edges.
    # Where sequences have a few conflicts, the reader of pairs names the first.
    tokens = [token for cell in set(inputs) for token in cell.split()]
    length = _words(table, first)
    sequences = length >= 3 or (length > 1 and 3 * len(set(tokens)) < len(tokens))
    conflicts = len(pairs) - len(set(inputs))
    possible = conflicts <= sequences * len(pairs) // 20 and len(set(inputs)) >= _FEWEST_SEQUENCES
    possible &= text.quoted or text.delimiter != " "
    likely = possible and sequences
    if pairs_named(table.headings) and (likely or not table.headed("source|src")):
        fit = NAMED if table.headed("source|src") else 2.5
    else:
        fit = 2 if likely else 1 if possible else 0.2
    if doubt or len(table.holding("fraction")) > 1:
        fit = min(fit, 1.5)
    return table.with_roles(fit, doubt, input=[first], output=[second])


def _labels(table: DataTable, columns: Sequence[int]) -> list[int]:
    """Find the columns that say something of a pair, such as COGS's kind of generalisation."""
    longest = max(_words(table, at) for at in columns) if columns else 0
    short = [at for at in columns if _words(table, at) <= 1]
    return [at for at in short if _distinct(table, at) <= 0.25 or longest > 1.5]


def _with_unusual_header(table: DataTable, columns: Sequence[int]) -> DataTable:
    """Take the first row as a header if its words are new to a small, closed vocabulary."""
    top, *rest = table.rows
    tokens = Counter(token for _, cells in rest for cell in cells for token in cell.split())
    names = [table.column(at, 1)[0] for at in columns]
    if not all(re.fullmatch(r"[^\W\d][\w.-]*( \w+)?", name) for name in names):
        return table
    if any(token in tokens for name in names for token in name.split()):
        return table
    shown = f"Line {top.line} ({', '.join(names)})"
    if 10 * sum(count == 1 for count in tokens.values()) < len(tokens):
        return table.but(rows=rest, header=top).noting(f"{shown} was taken as the header.")
    return table.noting(f"{shown} was read as a pair, though it may be a header.")


# Encodings and sentences


def sequence_named(headings: Sequence[str]) -> list[int]:
    return matching(_SEQUENCE, headings)[:1] if len(headings) > 1 else []


def _sequence(table: DataTable) -> list[int]:
    """Find the column of the sequences: by its heading, or else the text with the most words."""
    texts = [at for at in table.holding("text") if at not in table.headed(f"roles?|{_ROW_NAME}")]
    texts.sort(key=lambda at: -round(_words(table, at), 6))
    return sequence_named(table.headings) or texts[:1] or table.holding("text")[:1]


def guess_encodings(text: Delimited, table: DataTable) -> DataTable:
    table = table.without_total()
    sequence, doubt = _sequence(table), ""
    roles = table.headed("roles?")[:1]
    if sequence and not table.usual and not roles:  # a second text, with a word for each token
        length = _words(table, sequence[0])
        others = [at for at in table.holding("text") if at not in (*sequence, *_row_names(table))]
        roles = [at for at in others if _words(table, at) == length][:1]
    taken = {*sequence, *roles}
    if vectors := [at for at in table.holding("vector") if at not in taken]:
        real = [at for at in vectors if re.search(r"[.e]", "".join(table.column(at, 20)))]
        named = [at for at in table.headed(_VECTOR) if at in vectors]
        vector = named if len(named) == 1 else real or vectors
        if len(vector) > 1:
            vector, doubt = vector[:1], "several columns hold vectors"
    else:
        taken |= {*_row_names(table), *table.headed(_ABOUT_A_SEQUENCE)}
        vector = _family(table, [at for at in table.holding(*NUMERIC) if at not in taken])
        counts = [at for at in vector if table.contents[at] == "integer"]
        if 0 < len(counts) < len(vector) / 2 and any(
            len(set(table.column(at))) > 1 for at in counts
        ):
            table = table.noting(
                f"The whole numbers of {table.title(counts[0])} are part of the vector."
            )
    if not sequence or not vector:
        missing = "sequences" if vector else "numbers of the encodings"
        return table.with_roles(
            0, f"no column holds the {missing}", sequence=sequence, vector=vector
        )
    wide = bool(vectors) or len(vector) > 1
    if not wide and (table.width == 2 or pairs_named(table.headings)):
        doubt = "only one column holds numbers"
    # Edges have two columns of names, and seldom more than two of numbers.
    alone = len(set(table.holding("text")) - {*roles, *_row_names(table)}) <= 1 and not (
        roles and not table.usual
    )
    measured = bool(vectors) or table.contents[vector[0]] == "fraction"
    varied = _distinct(table, sequence[0]) > 0.5 and len(table.rows) >= _FEWEST_SEQUENCES
    apart = alone or bool(vectors) or len(vector) > 2
    likely = wide and (table.usual or (measured and varied and apart))
    fit = 3 if likely else 0.4 if doubt else 0.8
    return table.with_roles(fit, doubt, sequence=sequence, roles=roles, vector=vector)


def _family(table: DataTable, columns: list[int]) -> list[int]:
    """Keep the columns that are numbered alike, as d0, d1, … are, if most of them are."""
    stems = Counter(_stem(table.headings[at]) for at in columns)
    kept = [at for at in columns if stems[_stem(table.headings[at])] > 1]
    return kept if 2 * len(kept) > len(columns) else columns


def guess_sentences(text: Delimited, table: DataTable) -> DataTable:
    if not (sequence := _sequence(table)):
        return table.with_roles(0, "no column holds text")
    likely = _words(table, sequence[0]) > 2 and len(table.rows) >= _FEWEST_SEQUENCES
    return table.with_roles(0.95 if likely else 0.3, sentence=sequence)


# Codes, examples and images


def codes_named(headings: Sequence[str]) -> list[int]:
    factors = matching(_FACTOR, headings)
    return factors if matching(f"{CODE}|{_MESSAGE}", headings) else []


def guess_codes(text: Delimited, table: DataTable) -> DataTable:
    table = table.without_total()
    unwanted = {*table.headed(f"{_ROW_NAME}|{_REMARK}|split"), *table.holding("empty", "image")}
    if (table.header and not table.headings[0]) or (len(table.rows) > 8 and table.counts_rows(0)):
        unwanted.add(0)
    columns = [at for at in range(table.width) if at not in unwanted]
    messages = [at for at in table.headed(_MESSAGE) if at in columns]
    codes = [at for at in columns if at in table.headed(CODE) and table.contents[at] != "text"]
    factors = [at for at in table.headed(_FACTOR) if at in columns]
    named = bool(factors and (codes or messages))
    rest = [at for at in columns if at not in {*messages, *codes, *factors}]
    if not codes and not messages:
        codes = [at for at in rest if table.contents[at] in ("fraction", "vector")]
        codes = [at for at in codes if _distinct(table, at) > 0.5]
    if not factors:
        coded = set(codes)
        factors = [at for at in rest if at not in coded]
        factors = [at for at in factors if table.contents[at] != "text" or _distinct(table, at) < 1]
    wide = len(codes) > 2 or messages or table.holding("vector") or table.headed(CODE)
    if named:
        fit = 3.5
    elif factors and (codes or messages):
        fit = 2.2 if wide else 0.95
    else:
        fit = 0.25
    doubt = "" if named else "the table does not say which columns are factors, and which codes"
    return table.with_roles(fit, doubt, factor=factors, code=codes, message=messages)


def output_named(headings: Sequence[str]) -> list[int]:
    return matching(OUTPUT, headings)[-1:] if len(headings) > 1 else []


def guess_examples(text: Delimited, table: DataTable) -> DataTable:
    unwanted = table.headed(f"{_ROW_NAME}|{_REMARK}")
    if table.header and not table.headings[0]:
        unwanted.append(0)
    columns = [
        at for at in range(table.width) if at not in unwanted and table.contents[at] != "empty"
    ]
    output = table.headed("y")[:1] or output_named(table.headings) or columns[-1:]
    inputs = [at for at in columns if at not in output]
    if not inputs:
        return table.with_roles(0, "no column holds an input", output=output)
    whole = all(table.contents[at] == "integer" for at in (*inputs, *output))
    named = bool(table.headed("y|output"))
    # Beside x, or before other columns, y is more likely a coordinate.
    named &= whole or (table.headed("y") == columns[-1:] and not table.headed(f"x|{CODE}"))
    fit = 2.6 if named and len(inputs) > 1 else 0.5 if whole else 0.15
    return table.with_roles(fit, input=inputs, output=output)


def guess_images(text: Delimited, table: DataTable) -> DataTable:
    if not (images := table.holding("image")):
        return table.with_roles(0, "no column names image files, such as cat.png")
    factors = [
        at for at in range(len(table.headings)) if at != images[0] and not _is_no_factor(table, at)
    ]
    table, factors, group = _apart_from_group(table, factors)
    if not table.header:
        doubt = f"line {table.rows[0].line}: a header that names the factors should come first"
        return table.with_roles(1.2, doubt, image=images[:1], factor=factors)
    return table.with_roles(3.5, image=images[:1], factor=factors, group=group)


def _apart_from_group(
    table: DataTable, factors: list[int]
) -> tuple[DataTable, list[int], list[int]]:
    """Find a column that says which rows share a source, and take it out of the factors."""
    group = [at for at in table.headed(_GROUP) if at in factors and len(factors) > 1][:1]
    for at in group:
        table = table.noting(f"Rows of one {table.title(at)} stay on one side of a split.")
    return table, [at for at in factors if at not in group], group


def _is_no_factor(table: DataTable, at: int) -> bool:
    """Ids, notes, and words that never repeat are no factors, unless a heading gives a kind."""
    column = table.column(at)
    if KIND_IN_HEADING.fullmatch(table.headings[at]):
        return False
    unique = len(set(column)) == len(column)
    counts = at in table.headed(r"|id|index|idx|row|no\.?|#|unnamed: ?\d+")
    names = table.contents[at] in ("text", "image") and len(column) > 2
    return not any(column) or at in table.headed(_REMARK) or (unique and (counts or names))
