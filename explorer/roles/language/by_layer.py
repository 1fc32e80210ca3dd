"""Swaps of two bindings at one block at a time, beside the same swaps in a bag of words."""

from explorer.core.charts import ChartData, Series
from explorer.core.jobs import Job, Progress
from explorer.core.settings import Record
from explorer.core.statement import Statement
from explorer.roles.language.statements import needs_roles
from explorer.roles.language.study import Study
from explorer.roles.scores import FEWEST_TESTED, Rate

_MOST_SWAPPED = 40


class SwapsByLayer(Record):
    """How often the output is the swapped sentence's, where that differs from the original's."""

    layers: tuple[str, ...]
    bindings: tuple[Rate, ...]
    bag: tuple[Rate, ...]

    def statement(self) -> Statement:
        """Judge the block where most swaps work, preferring one that beats a bag of words."""
        rates = zip(self.layers, self.bindings, self.bag, strict=True)
        layer, best, bag = max(
            rates, key=lambda it: (it[1].share >= 0.5 and needs_roles(*it[1:]), it[1].right)
        )
        control = f"A bag of words gives {bag.share:.0%} there, and no edit 0%."
        if best.tried < FEWEST_TESTED:
            text = f"Only {best.tried} held-out swaps change the model's output."
            return Statement(None, "Too little data", text, layer, best.tried, control)
        text = f"The clearest is {layer}, where {best.share:.0%} of the swaps work."
        if best.share < 0.5:
            return Statement(False, "No single block suffices", text, layer, best.tried, control)
        working = [it for it in zip(self.bindings, self.bag, strict=True) if it[0].share >= 0.5]
        headline = f"Swaps work at {len(working)} of {len(self.layers)} blocks"
        holds = needs_roles(best, bag) or None
        if wordy := sum(not needs_roles(*it) for it in working):
            text += f" At {wordy} of the {len(working)}, they work nearly as well without roles."
        return Statement(holds, headline, text, layer, best.tried, control)

    def chart(self) -> ChartData:
        lines = {"Bindings": self.bindings, "Bag of words": self.bag}
        return ChartData(
            x_title="block",
            y_title="share that works",
            y_range=(0, 1),
            series=tuple(
                Series.through(name, {at: it.share for at, it in enumerate(rates)})
                for name, rates in lines.items()
            ),
        )


def swaps_by_layer(study: Study) -> Job[SwapsByLayer]:
    among, blocks = study.candidates(), study.blocks
    swaps = [(it.original, it.swapped) for it in study.split.test if it.swapped]
    swaps = [it for it in swaps if study.keeps_length(*it)]
    before = yield from study.outputs([old for old, _ in swaps], among)
    after = yield from study.outputs([new for _, new in swaps], among)
    telling = [at for at in range(len(swaps)) if before[at] != after[at]][:_MOST_SWAPPED]
    swaps, wanted = [swaps[at] for at in telling], [after[at] for at in telling]
    real = yield from study.states([old for old, _ in swaps], blocks)
    fits = (yield from study.fit(blocks)), (yield from study.fit(blocks, "bow"))
    rates = []
    for layer in blocks:
        yield Progress(f"Swapping at {layer}")
        for fit in fits:
            edits = zip(swaps, real, strict=True)
            prompts = [study.edited(fit, old, states, new, [layer]) for (old, new), states in edits]
            rates.append(Rate.of((yield from study.reader.gives(prompts, wanted, among))))
    return SwapsByLayer(layers=tuple(blocks), bindings=tuple(rates[::2]), bag=tuple(rates[1::2]))
