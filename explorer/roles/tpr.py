"""Bindings of fillers to roles, and the best tensor product encoder for given bindings."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from explorer.core.jobs import Job, Progress
from explorer.roles.task import Tokens
from explorer.roles.vocabulary import Vectors

_RIDGE = 1e-3  # the design is rank-deficient


class Binding(NamedTuple):
    filler: str
    role: Hashable

    def __str__(self) -> str:
        return f"{self.filler}:{self.role}"


Bindings = tuple[Binding, ...]


def bind(fillers: Tokens, roles: Sequence[Hashable]) -> Bindings:
    return tuple(map(Binding._make, zip(fillers, roles, strict=True)))


@dataclass(frozen=True)
class BindingTable:
    """One free vector for each binding that was seen. An unseen binding adds nothing."""

    rows: dict[Binding, int]
    vectors: Vectors
    bias: Vectors

    def encode(self, sequences: Sequence[Bindings]) -> Vectors:
        encodings: Vectors = _counts(sequences, self.rows) @ self.vectors + self.bias
        return encodings


def fit_table(sequences: Sequence[Bindings], encodings: Vectors) -> Job[BindingTable]:
    """The closed form: ridge regression from counts of bindings to encodings."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    seen = dict.fromkeys(binding for bindings in sequences for binding in bindings)
    rows = {binding: row for row, binding in enumerate(seen)}
    yield Progress()
    ones = np.ones((len(sequences), 1))
    design = sparse.hstack([_counts(sequences, rows), ones], "csr", np.float64)
    yield Progress()
    mean = encodings.mean(0)
    gram = design.T @ design + _RIDGE * sparse.eye_array(len(rows) + 1)
    solution = splu(gram.tocsc()).solve(design.T @ (encodings - mean)).astype(np.float32)
    return BindingTable(rows, solution[:-1], solution[-1] + mean)


def _counts(sequences: Sequence[Bindings], rows: dict[Binding, int]) -> Any:
    from scipy import sparse

    known = [[rows[each] for each in bindings if each in rows] for bindings in sequences]
    columns = [column for row in known for column in row]
    starts = np.cumsum([0, *map(len, known)])
    ones = np.ones(len(columns), np.float32)
    return sparse.csr_array((ones, columns, starts), (len(sequences), len(rows)))
