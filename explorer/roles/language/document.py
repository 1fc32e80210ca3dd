"""What the Roles workspace holds for language models, and the results that a project saves."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from explorer.core.errors import InputError
from explorer.core.settings import Record
from explorer.roles.chain import Chain
from explorer.roles.language.ability import Ability
from explorer.roles.language.by_layer import SwapsByLayer
from explorer.roles.language.operation import PromptSurgery, targets
from explorer.roles.language.study import split
from explorer.roles.language.table import PatchTable
from explorer.roles.language.template import Sentence, Template
from explorer.roles.language.thematic import RolesByLayer
from explorer.roles.language.where import CausalMap
from explorer.roles.settings import PatchSettings

RESULTS: dict[str, type[Record]] = {
    "ability": Ability,
    "prompt surgery": PromptSurgery,
    "patch table": PatchTable,
    "causal map": CausalMap,
    "swaps by layer": SwapsByLayer,
    "roles by layer": RolesByLayer,
}
"""The kind of result that is stored under each key."""

_MOST_SAVED = 12  # of each kind


class LanguageDocument(Record):
    template: Template | None = None
    """Until the user chooses one, each kind of model gets a shipped one."""
    chain: Chain | None = None
    earlier: tuple[Chain, ...] = ()
    settings: PatchSettings = PatchSettings()
    every_layer: bool = True
    """Otherwise the layer that is selected in the project is patched."""
    token: int | None = None
    """The one token that is patched, after a click on the causal map."""

    def chains(self, template: Template) -> list[Chain]:
        """Return the current chain or a new one, and then the earlier ones that still suit."""
        chains = [it for it in (self.chain, *self.earlier) if it and _suits(it, template)]
        if self.chain in chains:
            return chains
        return [_first_chain(template.model_dump_json(), self.settings.seed), *chains]

    def with_chain(self, chain: Chain, keep: bool = True) -> "LanguageDocument":
        """Make another chain the current one. With `keep`, the present one joins the earlier."""
        old = (self.chain, *self.earlier) if keep else self.earlier
        earlier = tuple(it for it in old if it and it.steps and it != chain)
        return self.model_copy(update={"chain": chain, "earlier": earlier, "token": None})


def chain_through(template: Template, *sentences: Sentence) -> Chain:
    return Chain.through(*map(template.sequence, sentences))


@lru_cache(8)
def _first_chain(template_json: str, seed: int) -> Chain:
    """Swap the fillers of a held-out sentence."""
    template = Template.model_validate_json(template_json)
    trial = split(template, PatchSettings(seed=seed)).test[0]
    return chain_through(template, *filter(None, (trial.original, trial.swapped or trial.replaced)))


def _suits(chain: Chain, template: Template) -> bool:
    try:
        return len({it.sentence.frame for it in targets(template, chain)}) == 1
    except (InputError, KeyError, IndexError):  # a pin is no longer on a slot
        return False


def digest(*inputs: object) -> str:
    """Name all that a result depends on, the same in every run of the program."""
    return hashlib.sha256(repr(inputs).encode(errors="replace")).hexdigest()[:32]


def pack(results: Iterable[tuple[str, object, Any]]) -> list[Any]:
    """Turn the newest results, each with its key and its digest, into JSON."""
    listed = list(results)
    kept = (it for key in RESULTS for it in [it for it in listed if it[0] == key][-_MOST_SAVED:])
    return [[key, inputs, value.model_dump(mode="json")] for key, inputs, value in kept]


class _Packed(Record):
    results: tuple[tuple[str, str, dict[str, Any]], ...] = ()


def unpack(data: object) -> list[tuple[str, str, Record]]:
    """Read the results of a section."""
    packed = _Packed.checked(data).results
    return [(key, at, RESULTS[key].checked(it)) for key, at, it in packed if key in RESULTS]
