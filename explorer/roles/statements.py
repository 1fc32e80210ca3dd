"""The verdicts on surgery and role schemes, in plain sentences."""

from operator import sub

from explorer.core.statement import Statement
from explorer.core.text import counted
from explorer.roles.baselines import Baselines
from explorer.roles.construction import Construction
from explorer.roles.schemes.choice import LEARNED
from explorer.roles.schemes.compare import SchemeComparison, SchemeFit
from explorer.roles.schemes.search import Front, merit
from explorer.roles.scores import FEWEST_TESTED, Rate
from explorer.roles.settings import FitSettings
from explorer.roles.surgery import Surgery
from explorer.roles.sweep import BAG, HELD, RANDOM, REASSIGNED, Sweep

_MANY_UNSEEN = 0.1
_SOME = 0.05  # of the variance; less counts as none
_TIE = 0.005  # in substitution accuracy and in R²


def about_surgery(it: Surgery) -> Statement:
    """Say whether an edit worked."""
    edited = bool(it.removed or it.added)
    if not edited and (it.first_error is None or it.edit.original != it.edit.edited):
        if it.edit.original != it.edit.edited:
            cause = "The two sequences have the same bindings, so the encoding stays as it is."
            return Statement(it.works, "No binding changes", cause)
        advice = "Click a chip or drag it, or type an edited sequence."
        return Statement(None, "Nothing is edited yet", advice)
    if it.pinned:
        cause = "No output is right or wrong for a role that you chose."
        if it.output is not None and it.expected is not None:
            cause += " The output is " + ("still" if it.first_error is None else "no longer")
            cause += " what the words call for."
        return Statement(None, "A word is in another role", cause)
    if it.works is None:
        cause = (
            "The model's encodings do not include the edited sequence, so it has no rank."
            if it.output is None
            else "The edited words are not a sequence of the task, so no output is right."
        )
        return Statement(None, "There is nothing to compare with", cause)
    if it.share < 1 and edited:
        return Statement(None, f"{it.share:.0%} of the edit is applied", _evidence(it))
    if it.works:
        return Statement(True, "The edit works", _evidence(it))
    return Statement(
        False, "The edit fails" if edited else "The network errs unedited", _evidence(it)
    )


def _evidence(it: Surgery) -> str:
    if found := it.retrieval:
        return (
            f"The edited sequence's true encoding ranks {found.rank:,} of {found.candidates:,} "
            f"by nearness to the result. Without the edit it ranks {found.unedited_rank:,}."
        )
    if (wrong := it.first_error) is not None:
        given, wanted = (
            tokens[wrong] if tokens and wrong < len(tokens) else "the end"
            for tokens in (it.output, it.expected)
        )
        return f"At step {wrong + 1} it gives {given} where {wanted} is due."
    seen = "was held out of training" if it.held_out else "was in the training data"
    return (
        f"With {counted(len(it.removed), 'binding')} taken out and {len(it.added)} put in, "
        f"the network answers the edited sequence without reading it. That sequence {seen}."
    )


def about_sweep(sweep: Sweep) -> Statement:
    """Say how often surgery works on held-out sequences. Only a swap of two words tests roles."""
    rates, held = sweep.by_edits[REASSIGNED], sweep.by_edits[HELD][1]
    one, last, swap = rates[1], max(rates), sweep.swaps.get(REASSIGNED, Rate(0, 0))
    what = "lands nearest the true encoding" if sweep.retrieval else "is decoded rightly"
    text = f"Replacing one word {what} {one.share:.1%} of the time"
    text += f", and {last} in a row {rates[last].share:.1%}." if last > 1 else "."
    text += f" With roles held fixed, one scores {held.share:.1%}."
    text += f" Swapping two words scores {swap.share:.1%}." * bool(swap.tried)
    if flip := sweep.connectives.get(REASSIGNED):
        text += f" Changing the connective scores {flip.share:.1%}."
    bag, random = sweep.by_edits[BAG][1], sweep.by_edits[RANDOM][1]
    control = (
        f"A bag of words replaces {bag.share:.1%} rightly, and a random change {random.share:.1%}."
    )
    holds, samples = None, one.tried
    if one.tried < FEWEST_TESTED:
        headline = "Too little data"
    elif one.share < 0.5 or not one.exceeds(random):
        holds, headline = False, "Surgery mostly fails"
    elif swap.tried < FEWEST_TESTED:
        headline = "Words can be replaced; roles are untested"
        text += " Too few sequences differ only in the order of two words."
    else:
        at_random = sweep.swaps[RANDOM]
        holds, samples = swap.share >= 0.5 and swap.exceeds(at_random), swap.tried
        control += f" They swap {sweep.swaps[BAG].share:.1%} and {at_random.share:.1%}."
        headline = "Surgery works" if holds else "Words can be replaced, but swaps mostly fail"
    return Statement(holds, headline, text, samples=samples, control=control)


def about_schemes(comparison: SchemeComparison) -> Statement:
    """Say which role scheme fits best, and whether it explains more than words and length do."""
    if (best := comparison.best) is None or best.score is None:
        return Statement(None, "No scheme could be fitted", "Each row says why.")
    name = "ROLE's scheme" if best.scheme == LEARNED else f"“{best.scheme}”"
    bag = next((it for it in comparison.fits if it.scheme == "bow" and it.score), None)
    return _about_fit(name, best, bag, comparison)


def about_front(front: Front) -> Statement:
    """Say how far the smallest of the best schemes gets."""
    top = max(map(front.merit, front.schemes))
    chosen = next(it for it in front.schemes if front.merit(it) >= top - 0.02)
    bag, best = (SchemeFit("", it.score, order_r2=it.order_r2) for it in (front.schemes[0], chosen))
    comparison = SchemeComparison([bag, best], FitSettings(), front.baselines)
    it = _about_fit(f"A scheme of {counted(chosen.roles, 'role')}", best, bag, comparison)
    if it.holds is False and front.decodes and top >= 0.5:
        it = it._replace(
            holds=None, headline=f"{counted(chosen.roles, 'role')} explain most outputs"
        )
    witness = str(front.schemes.index(chosen))
    return it._replace(sentence=f"{chosen.sentence} {it.sentence}", witness=witness)


def _about_fit(
    name: str, best: SchemeFit, bag: SchemeFit | None, comparison: SchemeComparison
) -> Statement:
    assert best.score is not None
    plain, settings, alone = comparison.baselines, comparison.settings, len(comparison.fits) == 1
    accuracy, r2, order = best.score.substitution_accuracy, best.score.r2, best.order_r2
    those = "held-out sequences" + " with a withheld binding" * settings.withheld_pairs
    if accuracy is not None:
        holds: bool | None = accuracy >= 0.9
        text = f"With its sum in place of the encoding, the decoder gets {accuracy:.1%} of"
        text += f" {those} right."
    else:
        holds = None if r2 > _SOME else False
        text = f"It explains {max(r2, 0):.1%} of the variance of {those}"
        text += (
            "." if order is None else f", and {max(order, 0):.1%} of the part that order decides."
        )
        text += " With no decoder, nothing shows that the model uses these roles."
    headline = f"No scheme fits; {name} is closest" if holds is False else f"{name} fits best"
    if alone:
        headline = {True: f"{name} fits", False: f"{name} does not fit", None: name}[holds]
    unseen = (best.unseen or 0) if settings.encoder == "closed-form" else 0
    if unseen > _MANY_UNSEEN:
        text += " Many have bindings that the fit never saw: try the factorised encoder."
    if plain.tested < FEWEST_TESTED:
        holds, headline = None, "Too little data"
        text = f"Only {plain.tested} sequences are held out, where {FEWEST_TESTED} are needed."
    elif plain.ignores_order:
        holds, headline = False, "The encodings ignore word order"
        text = (
            "Sequences with the same words have the same encoding, so no scheme has roles to find."
        )
    elif holds is False:
        if unseen > 0.5 and not settings.withheld_pairs:
            holds, headline = None, "Too little data"
    elif accuracy is None and plain.length_r2 > max(0.5, r2 / 2):
        headline = "R² mostly measures length"
        if not settings.standardise:
            text += f" One dimension holds {plain.largest_dimension:.0%} of the variance: try"
            text += " standardising them."
    elif accuracy is None and order is not None and order < _SOME:
        holds = False
        headline = (
            f"{name} does not explain word order" if alone else "No scheme explains word order"
        )
    elif bag and max(map(sub, best.merit, bag.merit)) < _TIE and not alone:
        headline = "No scheme beats a bag of words"
    return Statement(holds, headline, text, "", plain.tested, _controls(best, bag, plain))


def _controls(best: SchemeFit, bag: SchemeFit | None, plain: Baselines) -> str:
    said = []
    if bag and bag.score and bag is not best:
        said.append(f"A bag of words gives {max(merit(bag.score), 0):.1%}.")
    said.append(f"Length alone explains {max(plain.length_r2, 0):.1%} of the variance")
    if plain.order_share is None:
        said[-1] += ". No two sequences have the same words, so order is untested."
    else:
        said[-1] += f", and order decides {plain.order_share:.1%}."
    if best.erased_r2 is not None:
        said.append(f"With order erased, these roles still explain {max(best.erased_r2, 0):.1%}.")
    return " ".join(said)


def about_unbinding(built: Construction, position: int) -> Statement:
    """Say whether unbinding the role at `position` recovers its filler."""
    filler, role = built.bindings[position].filler, built.bindings[position].role_name
    _, ((word, cosine), *_), held = built.unbind(position)
    if len(set(held)) > 1:
        both = " and ".join(f"“{each}”" for each in dict.fromkeys(held))
        return Statement(
            None, f"Role {role} is shared", f"It holds {both}, so unbinding gives their sum."
        )
    if word == filler and cosine > 0:
        text = f"Unbinding role {role} gives a vector at cosine {cosine:.3f} to that filler."
        return Statement(True, f"“{filler}” is recovered", text)
    text = "This sequence's role vectors are not independent, or the fit never saw the binding."
    return Statement(False, f"“{filler}” is not recovered", text)
