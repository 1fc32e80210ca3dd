"""Read-outs and metrics for the codes of any other model."""

from collections.abc import Mapping, Sequence

import numpy as np

from explorer.core.codes import Codes, Matrix
from explorer.core.errors import InputError
from explorer.core.jobs import Job
from explorer.generalization.evaluation.metrics import measure
from explorer.generalization.evaluation.readouts import Features, read_out
from explorer.generalization.evaluation.results import (
    Metrics,
    MetricSettings,
    Readouts,
    ReadoutSettings,
    ScoredFactor,
)


def factors_of(names: Sequence[str], kinds: Sequence[str]) -> tuple[ScoredFactor, ...]:
    return tuple(
        ScoredFactor.checked({"name": n, "kind": k}) for n, k in zip(names, kinds, strict=True)
    )


def _held_out(sets: Matrix, seed: int) -> Matrix:
    """Mark the rows of a third of the sets."""
    order = np.random.default_rng(seed).permutation(sets.max() + 1)
    return np.asarray(order[sets] < max(len(order) // 3, 1))


def measure_codes(codes: Codes, settings: MetricSettings) -> Job[Metrics]:
    sources, codes = codes.sources(), codes.without_content()
    factors, values, messages, test = codes.factors, codes.codes, codes.messages, None
    if codes.factors_test is not None and codes.codes_test is not None:
        test = codes.factors_test, codes.codes_test
    elif sources is not None and sources.any() and values is not None:
        held = _held_out(sources, settings.seed)
        test, factors, values = (factors[held], values[held]), factors[~held], values[~held]
        messages = None if messages is None else messages[~held]
        sources = sources[~held]
    return measure(
        factors,
        settings,
        codes=values,
        messages=messages,
        test=test,
        names=codes.factor_names,
        kinds=codes.factor_kinds or (),
        sources=sources,
    )


def read_out_codes(codes: Codes, settings: ReadoutSettings) -> Job[Readouts]:
    """Fit read-outs, and score them on the test codes, or on withheld sources or combinations."""
    sources, codes, notes, count = codes.sources(), codes.without_content(), [], None
    if codes.factor_kinds is None:
        notes.append("No kinds of factors are given, so every factor is taken as ordered.")
    if codes.codes is not None and codes.codes_test is not None and codes.factors_test is not None:
        features = [Features("trained", "codes", codes.codes, codes.codes_test)]
        sides = codes.factors, codes.factors_test
        if codes.messages is not None:
            notes.append("The messages are not read out, since the test items have none.")
    else:
        sets, what = sources, "sources"
        if sets is None:
            sets = np.unique(codes.factors, axis=0, return_inverse=True)[1].ravel()
            what = "combinations"
        if not sets.any():
            same = "source" if sources is not None else "factors"
            raise InputError(f"every row has the same {same}, so there is nothing to read out")
        held = _held_out(sets, settings.seed)
        count = None if sources is None else len(set(sources[held]))
        layers: Mapping[str, Matrix | None] = codes.layers or {"codes": codes.codes}
        taps = {**layers, "messages": codes.messages}
        features = [
            Features("trained", tap, array[~held], array[held], tokens=tap == "messages")
            for tap, array in taps.items()
            if array is not None
        ]
        sides = codes.factors[~held], codes.factors[held]
        notes.append(f"With no test codes, heads are scored on a third of the {what}.")
    factors = factors_of(codes.factor_names, codes.kinds)
    found = yield from read_out(features, *sides, factors, settings)
    return found.model_copy(update={"notes": (*notes, *found.notes), "sources": count})
