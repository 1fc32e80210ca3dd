"""Labellings of a known structure with functions, and a learner that tries them all."""

import itertools
import math
import operator
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from explorer.core.dag import Dag
from explorer.learning import composition
from explorer.learning.evaluators import Evaluator, Words, evaluator_for
from explorer.learning.function_library import FunctionLibrary
from explorer.learning.task import CompositionTask
from explorer.learning.values import Values

_FEW = 200  # one labelling in so many is cheaper to finish alone than with all the others


@dataclass(frozen=True)
class Labelling:
    dag: Dag
    """The structure, with one of the best choices of functions."""
    errors: int
    complete: bool = False
    """Whether every labelling was accounted for. Only then are the next two known."""
    count: float = 0
    """How many labellings make that few errors."""
    candidates: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each call, the functions that it has in any of those."""


class Learner:
    def __init__(self, task: CompositionTask, structure: Dag) -> None:
        self.task, self.structure = task, structure
        self.options = composition.options(structure, task.library)
        self.leaves = composition.leaf_columns(structure, task.library, task.x)
        self.best = self.scored({name: its[0] for name, its in self.options.items()})

    def scored(self, functions: Mapping[str, str]) -> Labelling:
        dag = composition.labelled(self.structure, functions)
        return Labelling(dag, self.task.errors_of(dag))

    def count_of(self, nodes: Iterable[str]) -> float:
        """Count the labellings of some calls."""
        return math.prod(float(len(self.options[name])) for name in nodes)

    def answers(self) -> Iterator[Labelling | None]:
        count = self.count_of(self.options)
        if not len(self.task.y) or count == 1:
            yield replace(self.best, complete=True, count=count, candidates=self.options)
        else:
            yield self.best
            yield from self.improvements()

    def improvements(self) -> Iterator[Labelling | None]:
        raise NotImplementedError


class Enumeration(Learner):
    """A learner that tries every labelling, for functions that can only be called.

    Each open call is an axis of an array that holds a value for every labelling, so a part of the
    graph is worked out once for all the labellings that agree on it.
    """

    def __init__(self, task: CompositionTask, library: FunctionLibrary, structure: Dag) -> None:
        super().__init__(task, structure)
        self.library = library

    def improvements(self) -> Iterator[Labelling | None]:
        yield from self._try_all(0)
        if self.best.errors:
            yield from self._try_all(self.best.errors)

    def _try_all(self, most: int) -> Iterator[Labelling | None]:
        """Find every labelling with the fewest errors, unless that is more than `most`."""
        evaluator, count, used = evaluator_for(self.library), 0, set[tuple[str, str]]()
        for block in self._blocks(evaluator.room // 100):
            evaluator = evaluator_for(self.library) if evaluator.is_full else evaluator
            wrong = yield from self._errors(evaluator, block, most)
            if (fewest := int(wrong.min())) > most:
                continue
            if fewest < most:
                most, count, used = fewest, 0, set()
            ties = np.argwhere(wrong == fewest)
            count += len(ties)
            for chosen, name in zip(ties.T, _open(block), strict=True):
                used.update((name, block[name][at]) for at in np.unique(chosen).tolist())
            used.update((name, its[0]) for name, its in block.items() if len(its) == 1)
            if fewest < self.best.errors:
                self.best = Labelling(self._labelled(block, ties[0]), fewest)
                yield self.best
        if count:
            left = {k: [f for f in its if (k, f) in used] for k, its in self.options.items()}
            yield replace(self.best, complete=True, count=count, candidates=left)

    def _blocks(self, most: int) -> Iterator[Mapping[str, Sequence[str]]]:
        """Leave the first calls open, as far as fits one array, and fix the others in turn."""
        sizes = itertools.accumulate(map(len, self.options.values()), operator.mul)
        fixed = [name for name, size in zip(self.options, sizes, strict=True) if size > most]
        for functions in itertools.product(*(self.options[name] for name in fixed)):
            yield self.options | {k: [f] for k, f in zip(fixed, functions, strict=True)}

    def _labelled(self, block: Mapping[str, Sequence[str]], at: Iterable[int]) -> Dag:
        chosen = dict(zip(_open(block), at, strict=True))
        functions = {name: its[chosen.get(name, 0)] for name, its in block.items()}
        return composition.labelled(self.structure, functions)

    def _errors(
        self, evaluator: Evaluator, block: Mapping[str, Sequence[str]], most: int
    ) -> Generator[None, None, Values]:
        """Count each labelling's errors. The count may stop once it is over `most`."""
        wrong = np.zeros([len(block[name]) for name in _open(block)], np.int32)
        for example, wanted in enumerate(self.task.y):
            if np.count_nonzero(wrong <= most) * _FEW < wrong.size:
                leaves = {name: evaluator.encode(its) for name, its in self.leaves.items()}
                for at in np.argwhere(wrong <= most):
                    alone = {k: [it.function] for k, it in self._labelled(block, at).nodes.items()}
                    outputs = self._outputs(evaluator, alone, leaves)
                    wrong[tuple(at)] = len(evaluator.errors(outputs, self.task.y))
                    yield None
                break
            shape = (1,) * wrong.ndim
            row = {k: its[example : example + 1].reshape(shape) for k, its in self.leaves.items()}
            leaves = {name: evaluator.encode(value) for name, value in row.items()}
            wrong += ~evaluator.equals(self._outputs(evaluator, block, leaves), wanted)
            yield None
        return wrong

    def _outputs(
        self, evaluator: Evaluator, block: Mapping[str, Sequence[str]], leaves: Mapping[str, Words]
    ) -> Words:
        values, axes = dict(leaves), {name: axis for axis, name in enumerate(_open(block))}
        for name in self.options:
            arguments = [values[each] for each in self.structure.nodes[name].arguments]
            each = [evaluator.apply(function, arguments) for function in block[name]]
            values[name] = np.concatenate(np.broadcast_arrays(*each), axes.get(name, 0))
        return values[composition.root(self.structure)]


def _open(block: Mapping[str, Sequence[str]]) -> list[str]:
    return [name for name, functions in block.items() if len(functions) > 1]
