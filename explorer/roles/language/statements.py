"""The verdicts on surgery inside a language model, in plain sentences."""

import numpy as np

from explorer.core.statement import Statement
from explorer.roles.language.ability import Ability
from explorer.roles.language.operation import PromptSurgery
from explorer.roles.language.table import PatchTable
from explorer.roles.language.template import first_line
from explorer.roles.language.thematic import RolesByLayer
from explorer.roles.language.where import CausalMap
from explorer.roles.scores import FEWEST_TESTED, Rate

_MOST_OF_A_BAG = 2 / 3  # of the bindings' own score; guessing between two nouns gives a half


def about_ability(it: Ability) -> Statement:
    """Say whether the model can do the task by itself."""
    if not it.generates:
        text = "Its output is taken to be the sentence whose true embedding is the nearest."
        return Statement(None, "This model writes no text", text)
    if not it.complete:
        return Statement(None, "Running the model…", "")
    if not it.frames:
        text = "The template has no answer, so an edit is compared with the model's own output."
        if len(it.examples) > 1 and len({each.output for each in it.examples}) == 1:
            return Statement(False, "The model ignores the sentence", "Every output is the same.")
        return Statement(None, "Its accuracy is not checked", text)
    frame, worst = min(it.frames.items(), key=lambda item: item[1].share)
    text = f"It gives the answer for {it.rate.share:.0%} of the sentences."
    if worst.share < it.rate.share:
        text += f" Its worst frame, with {worst.share:.0%}, is “{frame}”"
    if it.rate.tried < FEWEST_TESTED:
        return Statement(None, "Too little data", text, samples=it.rate.tried)
    headline = "The model can do the task" if it.able else "The model cannot do the task"
    return Statement(it.able, headline, text, samples=it.rate.tried)


def about_table(table: PatchTable) -> list[Statement]:
    """The verdict on swaps comes first, unless the model cannot do the task."""
    verdicts = [_about_swaps(table), _about_substitution(table), _about_roles_alone(table)]
    if not table.tested:
        text = "The template makes too few sentences to hold any out, so nothing is scored. The "
        text += "swaps shown are of sentences that were fitted. Add fillers: about 120 sentences "
        verdicts = [Statement(None, "Too little data", text + "give a verdict.")]
    ability = about_ability(table.ability)
    if table.ability.able is False:
        caveat = " That is the model's own output, which is often not the answer."
        return [
            ability,
            *(it._replace(holds=None, sentence=it.sentence + caveat) for it in verdicts),
        ]
    return verdicts + [ability] * bool(table.ability.frames)


def _undecided(table: PatchTable, name: str, what: str) -> Statement | None:
    """Only an edit that changes the true output can show anything."""
    telling, tried = table.telling[name].tried, table.rates[name].tried
    if telling >= FEWEST_TESTED:
        return None
    if not any(map(table.template.pairs, range(len(table.template.frames)))):
        cause = "No two slots share fillers, and to replace a word in its place hardly tests roles."
        return Statement(None, f"{what} cannot be tested", cause, name)
    if tried >= FEWEST_TESTED:
        cause = f"Only {telling} of {tried} true swaps change the model's output."
        return Statement(None, f"{what} cannot be judged", cause, name, tried)
    cause = f"There are {telling} held-out swaps, where {FEWEST_TESTED} are needed."
    cause += f" {table.other_length} edits change the number of tokens." * bool(table.other_length)
    return Statement(None, f"Too little data for {what.lower()}", cause, name, telling)


def needs_roles(own: Rate, bag: Rate) -> bool:
    """A score is evidence of roles only if a bag of words falls well short of it."""
    return own.exceeds(bag) and bag.share <= _MOST_OF_A_BAG * own.share


def _about_swaps(table: PatchTable) -> Statement:
    if undecided := _undecided(table, "swap", "Swaps"):
        return undecided
    swap, replace, random, bag = (
        table.telling[it] for it in ("swap", "replace", "random", "bow_swap")
    )
    text = (
        f"After two bindings are swapped, the output is the swapped sentence's in {swap.share:.0%}"
    )
    text += " of the cases where that differs."
    text += f" Replacing one filler works in {replace.share:.0%}." * bool(replace.tried)
    control = f"A random change gives {random.share:.0%}, and a bag of words {bag.share:.0%}."
    if not (swap.share >= 0.5 and swap.exceeds(random)):
        return Statement(False, "Surgery mostly fails", text, "swap", swap.tried, control)
    if not needs_roles(swap, bag):
        text += " Moving the words' own vectors does most of that, so this shows no roles."
        return Statement(None, "Swaps work, even without roles", text, "swap", swap.tried, control)
    return Statement(True, "Surgery works", text, "swap", swap.tried, control)


def _about_substitution(table: PatchTable) -> Statement:
    own, bag, withheld = (
        table.rates[it] for it in ("substitution", "bow_substitution", "withheld")
    )
    text = "With the fitted sum in place of the states, "
    text += f"{own.share:.0%} of the outputs stay the same"
    if withheld.tried:
        text += f", and {withheld.share:.0%} with a filler in a slot that the fit never saw it in"
    text += "."
    holds: bool | None = own.share >= 0.5
    headline = "The states are sums of bindings" if holds else "Bindings do not explain the states"
    if own.tried < FEWEST_TESTED:
        holds, headline = None, "Too little data for substitution"
    elif holds and not needs_roles(own, bag):
        how = "nearly as well" if bag.share < own.share else "as well"
        holds, headline = None, f"A bag of words does {how}"
        text += " That is no evidence of bindings."
    control = f"A bag of words gives {bag.share:.0%}."
    return Statement(holds, headline, text, "substitution", own.tried, control)


def _about_roles_alone(table: PatchTable) -> Statement:
    if undecided := _undecided(table, "role_only", "Roles alone"):
        return undecided
    if table.pooled_next:
        cause = "At an encoder's output, the two moves cancel when the tokens are pooled. Choose "
        cause += "an earlier layer."
        return Statement(None, "Roles alone cannot be tested here", cause, "role_only")
    moved, random = table.telling["role_only"], table.telling["random"]
    text = f"With no word's vector touched, {moved.share:.0%} of the outputs are the swapped "
    text += f"sentence's. The roles were moved by {table.strength:g} × their difference."
    holds, headline = None, "Roles alone sometimes swap the meaning"
    if not moved.exceeds(random):
        holds, headline = False, "Roles alone change nothing"
    elif moved.share >= 0.5:
        holds, headline = True, "Roles alone swap the meaning"
    control = f"A random change gives {random.share:.0%}."
    return Statement(holds, headline, text, "role_only", moved.tried, control)


def about_prompt_surgery(it: PromptSurgery) -> Statement:
    """Say whether one edit worked."""
    if not it.edited:
        advice = "Drag one filler onto another to swap them, or click one to replace it."
        return Statement(None, "Nothing is edited yet", advice)
    if it.shown.works is None:
        return Statement(None, "Running the edited sentence to compare…", "")
    unedited = it.history[0].output
    if it.shown.expected == unedited:
        text = "The model gives the same output for the original and for the edited sentence."
        return Statement(None, "This edit can show nothing", text)
    if it.shown.works:
        text = "The output is that of the edited sentence, "
        text += "which the model did not read." if it.held_out else "but the fit has seen that one."
        text += " No word's vector was touched." * it.roles_alone
    else:
        which = "still the original's" if it.shown.output == unedited else "neither sentence's"
        text = f"The output is {which}."
    text += f" It is the nearest of {it.candidates:,} sentences." * bool(it.candidates)
    text += " The length changes, so the new tokens have fitted states." * any(
        token.new for token in it.tokens
    )
    control = f"Without the edit: “{first_line(unedited)}”"
    if it.share < 1:
        return Statement(None, f"{it.share:.0%} of the edit is applied", text, control=control)
    if it.one_token and it.candidates:
        text += " A sentence with half of the edit is not among them, so this is no test."
        return Statement(None, "One token is patched", text, control=control)
    if it.one_token and not it.shown.works:
        return Statement(None, "This token alone does not carry the edit", text, control=control)
    headline = "The edit works" if it.shown.works else "The edit fails"
    return Statement(it.shown.works, headline, text, control=control)


def about_map(it: CausalMap) -> Statement:
    """Name the one state at which the fitted edit does the most."""
    fitted, true = np.array(it.fitted), np.array(it.true)
    layer, token = np.unravel_index(fitted.argmax(), fitted.shape)
    control = (
        f"The true state gives {true[layer, token]:+.2f} there, and at most {true.max():+.2f}."
    )
    if -fitted.min() > max(fitted.max(), 0.01):
        word = it.tokens[fitted.min(0).argmin()].strip()
        text = f"Patching “{word}” alone leads away from the edited sentence ({fitted.min():+.2f}),"
        text += " as half a swap can, since it holds one word twice."
        text += f" The best cell has {fitted.max():+.2f}."
        control = f"The true states give {true.min():+.2f} to {true.max():+.2f}."
        witness = f"{layer} {token}"
        return Statement(None, "No single state carries the edit", text, witness, 1, control)
    if fitted.max() < 0.01:
        return Statement(None, "No single state carries the edit", "", control=control)
    text = f"At {it.layers[layer]}, the {it.unit} is {fitted.max():+.2f}."
    headline = f"The edit acts most at “{it.tokens[token].strip()}”"
    return Statement(None, headline, text, f"{layer} {token}", 1, control)


def about_layers(it: RolesByLayer) -> Statement:
    """Say whether some layer holds a thematic role apart from word order."""
    best = max(range(len(it.layers)), key=lambda at: it.thematic[at].share)
    role, order = it.thematic[best], max(it.order)
    if role.tried < FEWEST_TESTED:
        text = f"Only {role.tried} held-out swaps change the model's output."
        return Statement(None, "Too little data for thematic roles", text, samples=role.tried)
    text = (
        f"The part that follows {' and '.join(it.pair)} flips {role.share:.0%} of the outputs at "
    )
    text += f"{it.layers[best]}, and {it.thematic[0].share:.0%} at the first block."
    control = f"The part that follows word order flips at most {order.share:.0%}."
    holds = role.share >= 0.5 and role.exceeds(it.order[best])
    headline = "The model uses thematic roles" if holds else "No thematic role is found"
    if not holds and order.share >= 0.5 and order.exceeds(role):
        headline = "The model goes by word order"
    return Statement(holds, headline, text, it.layers[best], role.tried, control)
