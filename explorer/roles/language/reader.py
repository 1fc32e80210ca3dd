"""What a model makes of a prompt: its text, or for an encoder the nearest sentence."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, TypeVar

import numpy as np

from explorer.core.errors import InputError
from explorer.core.jobs import Job, Progress
from explorer.models.model import Array, Model, Prompts, TokenRows, Written

T = TypeVar("T")

States = Mapping[str, Array]
"""By layer, tokens × width."""
Candidates = Mapping[str, "Prompt"]
"""For an encoder, the sentences among which the nearest is sought."""

_TOKENS_A_BATCH = 1_400
_NARROWEST_EMBEDDING = 8
_TIE = 1e-3  # of the candidates' spread; rounding must not tell two equal embeddings apart


class Prompt(NamedTuple):
    """Token ids, and the states that are to replace theirs."""

    ids: tuple[int, ...]
    patch: States = MappingProxyType({})


class Reader:
    """Reads a model that generates. Prompts are batched by length, so none is padded."""

    def __init__(self, model: Model, prompts: Prompts, tokens: int) -> None:
        self._model, self._prompts, self._tokens = model, prompts, tokens

    def states(self, prompts: Sequence[Prompt], layers: Sequence[str]) -> Job[list[States]]:
        def capture(rows: TokenRows, patch: States, places: list[int]) -> Iterator[States]:
            found = self._prompts.states(rows, layers)
            for layer, state in found.items():
                if state.ndim != 3 or state.shape[1] != len(rows[0]) - self._prompts.start:
                    raise InputError(f"{layer} has no vector for each token of the prompt")
                if not np.isfinite(state).all():
                    raise InputError(f"the states of {layer} overflow. Open the model in float32")
            return ({layer: found[layer][row] for layer in layers} for row in range(len(rows)))

        return self._batched(prompts, capture)

    def outputs(self, prompts: Sequence[Prompt], among: Candidates) -> Job[list[Written]]:
        return self._batched(
            prompts, lambda rows, patch, _: self._prompts.write(rows, patch, self._tokens)
        )

    def gives(
        self, prompts: Sequence[Prompt], outputs: Sequence[Written], among: Candidates
    ) -> Job[list[bool]]:
        """Tell for each prompt whether it leads to exactly that output."""

        def check(rows: TokenRows, patch: States, places: list[int]) -> list[bool]:
            wanted = [outputs[place].ids for place in places]
            return self._prompts.would_write(rows, patch, wanted, self._tokens)

        return self._batched(prompts, check, lambda place: len(outputs[place].ids))

    def effects(self, original: Prompt, edited: Prompt, patches: States) -> Job[list[Array]]:
        """Measure how far each of a layer's N states takes the output towards that of `edited`."""
        (wanted,) = yield from self.outputs([edited], {})
        found = []
        for effects in self._prompts.score_each(original.ids, wanted.ids, patches):
            found.append(effects)
            yield Progress()
        return found

    def _batched(
        self,
        prompts: Sequence[Prompt],
        work: Callable[[TokenRows, States, list[int]], Iterable[T]],
        order: Callable[[int], int] = int,
    ) -> Job[list[T]]:
        groups: dict[int, list[int]] = {}
        for place in sorted(range(len(prompts)), key=order):
            groups.setdefault(len(prompts[place].ids), []).append(place)
        results: dict[int, T] = {}
        for length, group in groups.items():
            # The keys and values of a shared prefix take room too, though far less time.
            cost = length - 4 * self._prompts.start // 5 + self._tokens
            for part in np.array_split(
                group, min(len(group), 1 + len(group) * cost // _TOKENS_A_BATCH)
            ):
                some = [prompts[place] for place in part]
                patch = {it: np.stack([each.patch[it] for each in some]) for it in some[0].patch}
                done = work([it.ids for it in some], patch, part.tolist())
                results.update(zip(part.tolist(), done, strict=True))
                yield Progress(fraction=len(results) / len(prompts))
        return [results[place] for place in range(len(prompts))]


class Retriever(Reader):
    """Reads an encoder. Its output is the candidate whose true embedding is the nearest."""

    def __init__(self, model: Model, prompts: Prompts) -> None:
        super().__init__(model, prompts, 0)
        self._true: dict[tuple[int, ...], Array] = {}

    def outputs(self, prompts: Sequence[Prompt], among: Candidates) -> Job[list[Written]]:
        names = sorted(among)
        new = [among[name] for name in names if among[name].ids not in self._true]
        self._true.update(zip((it.ids for it in new), (yield from self._embed(new)), strict=True))
        pool = np.stack([self._true[among[name].ids] for name in names])
        tie = _TIE * np.linalg.norm(pool.std(0)) + 1e-5 * np.linalg.norm(pool[0])
        found = []
        for vector in (yield from self._embed(prompts)):
            distances = np.linalg.norm(pool - vector, axis=1)
            found.append(Written(names[np.argmax(distances <= distances.min() + tie)], ()))
        return found

    def gives(
        self, prompts: Sequence[Prompt], outputs: Sequence[Written], among: Candidates
    ) -> Job[list[bool]]:
        found = yield from self.outputs(prompts, among)
        return [a == b for a, b in zip(found, outputs, strict=True)]

    def effects(self, original: Prompt, edited: Prompt, patches: States) -> Job[list[Array]]:
        """The effect is the share of the distance between the two embeddings that is closed."""
        before, wanted = yield from self._embed([original, edited])
        whole, found = float(np.linalg.norm(before - wanted)), []
        if whole <= 1e-5 * np.linalg.norm(wanted):
            raise InputError(
                "the two sentences have the same embedding, so there is nothing to map"
            )
        for layer, states in patches.items():
            after = yield from self._embed([Prompt(original.ids, {layer: it}) for it in states])
            found.append(1 - np.linalg.norm(np.stack(after) - wanted, axis=1) / whole)
        return found

    def _embed(self, prompts: Sequence[Prompt]) -> Job[list[Array]]:
        """Take the model's own embedding, or else the mean of its last states.

        A task head is passed over, since a few logits cannot tell hundreds of sentences apart.
        """
        model, last = self._model, self._model.encoder_output()

        def embed(rows: TokenRows, patch: States, places: list[int]) -> Iterable[Array]:
            run = model.run(rows, last, patch)
            vectors = run.output if run.embedding is None else run.embedding
            if model.labels or vectors.shape[-1] < _NARROWEST_EMBEDDING:
                vectors = run.states[last]
            return list(vectors.mean(1) if vectors.ndim == 3 else vectors)

        return self._batched(prompts, embed)
