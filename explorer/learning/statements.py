"""What the learners found, in plain sentences for the window and the command line."""

from collections import Counter

from explorer.core.dag import Dag
from explorer.core.statement import Statement
from explorer.core.text import counted
from explorer.learning.chance import may_be_luck
from explorer.learning.composition import predict
from explorer.learning.figures import Grids
from explorer.learning.growth import Growth
from explorer.learning.labellings import Labelling
from explorer.learning.library import Library
from explorer.learning.puzzle import Narrowing
from explorer.learning.search import Rival, SearchResult
from explorer.learning.task import CompositionTask, agreement, row_text
from explorer.learning.values import Domain, Values, key_of

_MOST_ANSWERS, _FEWEST_EXAMPLES = 5, 3
_LUCK = "Random outputs might be fitted as well."
_CONSTANT = "The output never changes"
_CONSTANT_FITS = "So does a constant. Add an example with another output."


def _fit(errors: int, task: CompositionTask) -> str:
    examples = counted(len(task.y), "example")
    if errors:
        return f"gets {errors:,} of {examples} wrong"
    return {1: "fits the example", 2: "fits both examples"}.get(len(task.y), f"fits all {examples}")


def about_labelling(found: Labelling, task: CompositionTask) -> Statement:
    fit = _fit(found.errors, task)
    if not found.complete:
        sentence = f"The best labelling found {fit}. The others have not all been tried."
        return Statement(None, "Best so far", sentence)
    count = f"{found.count:,.0f}" if found.count < 1e12 else f"{found.count:.2g}"
    if not len(task.y):
        return Statement(
            None, f"{count} labellings to choose from", "Add examples to rule some out."
        )
    if found.errors:
        ties = "No other does as well." if found.count == 1 else f"{count} do equally well."
        verdict = Statement(False, "No labelling fits every example", f"The best {fit}. {ties}")
    elif found.count == 1 and len(task.y) > 1 and not _errors_of_guessing(task):
        verdict = Statement(None, _CONSTANT, f"One labelling {fit}. {_CONSTANT_FITS}")
    elif found.count == 1:
        verdict = Statement(True, "One labelling is left", f"It {fit}, and no other does.")
    else:
        sentence = f"Each {fit}. Some may compute the same function."
        verdict = Statement(None, f"{count} labellings are left", sentence)
    return verdict._replace(samples=len(task.y), control=_control(task))


def about_search(search: SearchResult, task: CompositionTask) -> Statement:
    best, guessing = search.best, _errors_of_guessing(task)
    sentence = f"With {counted(best.calls, 'call')} it {_fit(best.errors, task)}."
    useless = best.errors >= max(guessing, 1)
    if search.rivals and not useless:
        others = counted(len(search.rivals), "other function does", "other functions do")
        sentence += f" At least {others} as well."
    lucky = not _covers_every_input(task) and may_be_luck(task, best.calls, best.errors)
    holds: bool | None = None
    if not search.complete:
        headline, rest = "Best so far", "Not every expression has been tried."
        if useless:
            rest = f"That is no better than guessing. {rest}"
        elif lucky:
            rest = f"{_LUCK} {rest}"
    elif useless and not search.rivals:
        holds, headline = False, "No better than guessing"
        rest = "Nothing within the limit on calls scores better."
    elif search.rivals:
        headline = "Several answers tie" if best.errors else "Several answers fit"
        rest = "They are no better than guessing." if useless else "More examples would decide."
    elif best.errors:
        headline, rest = "The best trade-off", "Nothing within the limit on calls scores better."
        rest += f" {_LUCK}" * lucky
    elif len(task.y) < _FEWEST_EXAMPLES:
        headline, rest = "Too few examples", "Nothing shorter does, but it may fit by chance."
    elif not guessing:
        headline, rest = _CONSTANT, _CONSTANT_FITS
    elif lucky:
        headline, rest = "It may fit by chance", f"Nothing shorter does. {_LUCK} Add examples."
    else:
        holds, headline, rest = True, "The shortest composition", "Nothing shorter does."
    return Statement(holds, headline, f"{sentence} {rest}", "", len(task.y), _control(task))


def _covers_every_input(task: CompositionTask) -> bool:
    if not isinstance(task.library, Library):
        return False
    return bool(len(set(map(tuple, task.x.tolist()))) == task.library.size ** len(task.inputs))


def _errors_of_guessing(task: CompositionTask) -> int:
    return len(task.y) - max(Counter(map(key_of, task.y.tolist())).values())


def _control(task: CompositionTask) -> str:
    return f"Always giving the commonest output gets {_errors_of_guessing(task):,} wrong."


def about_rival(rival: Rival, domain: Domain) -> str:
    if isinstance(domain, Grids):
        return "It gives another figure on some rows. Puzzle proposes one."
    *row, value, instead_of = (
        domain.restored(each, "a rival's value")
        for each in (*rival.witness, rival.value, rival.instead_of)
    )
    gives = f"{domain.text(value)}, and the best gives {domain.text(instead_of)}"
    return f"On {row_text(row, domain)} it gives {gives}."


def about_unseen(dag: Dag, truth: Dag, task: CompositionTask, one_of_many: bool) -> str:
    right, tried = agreement(dag, truth, task)
    if not tried:
        return "The examples cover every input."
    subject = "The first" if one_of_many else "It"
    share = "all" if right == tried else f"{right:,} of"
    return f"{subject} matches the hidden function on {share} {counted(tried, 'unseen input')}."


def answers(outputs: Values, task: CompositionTask) -> list[str]:
    domain, pairs = task.library.domain, zip(task.queries.tolist(), outputs.tolist(), strict=False)
    return [f"{row_text(x, domain)} → {domain.text(y)}" for x, y in pairs]


def few_answers(dag: Dag, task: CompositionTask) -> str:
    lines = answers(predict(dag, task.library, task.queries[:_MOST_ANSWERS]), task)
    if more := len(task.queries) - len(lines):
        lines.append(f"and {more:,} more, which the compose command prints")
    return "\n".join(["Answers to the queries:", *lines]) if lines else ""


def about_puzzle(found: Narrowing, task: CompositionTask) -> Statement:
    rows = len(task.y)
    left, short = found.counts[-1], f"up to {counted(found.most_calls, 'call')}"
    every = f"{found.counts[0]:,} different rules of {short}"
    if not rows:
        return Statement(None, "No rows yet", f"There are {every}. Each row rules some out.")
    holds: bool | None = None
    if not any(task.y):
        headline, sentence = "Every output is blank", "Click a row's last figure, and draw it."
    elif found.errors:
        holds, headline = None if found.searching else False, "No rule fits every row"
        longer = "Longer ones are being tried." if found.searching else "No longer one was found."
        sentence = f"Of {every}, the closest gets {counted(found.errors, 'row')} wrong. {longer}"
    elif not left:
        headline = "Several longer rules fit" if found.rules[1:] else "A longer rule fits"
        sentence = f"None of {every} does. The shortest that does has {found.rules[0].calls}."
    elif left > 1:
        headline, sentence = f"{left:,} rules are left", f"Of {every}, these fit every row."
    else:
        holds, headline = True, "One rule is left"
        sentence = f"Of {every}, only this one fits every row."
    return Statement(holds, headline, sentence, samples=rows)


def about_growth(growth: Growth) -> Statement:
    first, last, count = growth.rounds[0], growth.rounds[-1], len(growth.tasks)
    if not growth.finished:
        sentence = f"Round {len(growth.rounds)} has tried {len(last.attempts)} of {count} tasks."
        return Statement(None, "Not finished", sentence)
    control = f"The first library solves {first.solved} in the same time limit."
    if not growth.added:
        why = "they share too little" if first.solved > 1 else "sharing takes two solutions"
        sentence = f"The search solves {first.solved} of {count} tasks, and {why}."
        return Statement(False, "Nothing to add", sentence, samples=count)
    both = [
        (old.calls, new.calls)
        for old, new in zip(first.attempts, last.attempts, strict=True)
        if old.expression and new.expression
    ]
    before, after = sum(old for old, _ in both), sum(new for _, new in both)
    sentence = (
        f"With {counted(len(growth.added), 'new function')}, {last.solved} of {count} tasks are "
        f"solved. Those solved both times take {counted(after, 'call')} in place of {before}."
    )
    gained = last.solved - first.solved
    if gained > 0:
        headline = f"{counted(gained, 'more task')} solved"
    else:
        headline = "Fewer tasks are solved in time" if gained else "Shorter solutions, no new ones"
    return Statement(gained > 0 if gained else None, headline, sentence, "", count, control)
