import numpy as np
import pytest

from explorer.core.jobs import finish
from explorer.roles import jobs, sweep
from explorer.roles.chain import Chain, ChainStep, moved
from explorer.roles.document import shipped_pair
from explorer.roles.settings import SurgerySweepSettings
from explorer.roles.statements import about_surgery
from explorer.roles.tpr import bind

PAIR = shipped_pair()


def chain_of(*texts, hold=False):
    return Chain.through(*(tuple(text.split()) for text in texts), hold=hold)


def test_held_roles_stay_with_their_places():
    chain = chain_of("a b c", "a x c", "x a c", "x c", "x y c", hold=True)
    fresh = [
        bind(words, [f"{n}{i}" for i in range(len(words))])
        for n, words in enumerate(chain.sequences)
    ]
    assert [" ".join(map(str, state)) for state in chain.bindings(fresh)[1:]] == [
        "a:00 x:01 c:02",
        "x:00 a:01 c:02",
        "x:00 c:02",
        "x:00 y:41 c:02",
    ]
    assert chain._replace(hold=False).bindings(fresh) == fresh
    assert ["".join(moved(tuple("abc"), 1, gap)) for gap in range(4)] == [
        "bac",
        "abc",
        "abc",
        "acb",
    ]


def test_an_edit_applies_gradually():
    chain = chain_of("jump twice", "run twice")
    none, half, whole = (
        finish(jobs.follow_chain(PAIR, chain, 1, it)).findings.surgery for it in (0, 0.5, 1)
    )
    assert (none.output, whole.output) == (("I_JUMP",) * 2, ("I_RUN",) * 2)
    assert half.after == pytest.approx((none.after + whole.after) / 2, abs=1e-5)


def test_a_filler_in_a_strange_role_is_flagged():
    held, words = PAIR.roles.record.fillers, ("jump", "twice", "and", "run")
    role = next(role for role in held if "jump" not in held[role])
    history, last = finish(jobs.follow_chain(PAIR, Chain(words, (ChainStep(words, (0, role)),))))
    assert last.surgery.pinned
    assert [it.unseen for it in history] == [(), (0,)]
    assert (history[1].removed, history[1].new[0]) == ((0,), ("jump", role))


def test_words_with_no_meaning_are_decoded_but_not_judged():
    findings = finish(jobs.follow_chain(PAIR, chain_of("jump and run", "jump and"))).findings
    assert findings.surgery.expected is None
    assert findings.surgery.output
    assert about_surgery(findings.surgery)[:2] == (None, "There is nothing to compare with")


def test_the_sweep_meets_its_targets_and_its_controls_fail():
    result = finish(sweep.sweep(PAIR, SurgerySweepSettings(sequences=1000, most_edits=4)))
    share = {name: [it.share for it in rates.values()] for name, rates in result.by_edits.items()}
    assert share[sweep.REASSIGNED][0] >= 0.93
    assert share[sweep.REASSIGNED][3] >= 0.85 > share[sweep.HELD][3]
    assert result.connectives[sweep.REASSIGNED].share >= 0.85
    assert max(share[sweep.UNEDITED] + share[sweep.RANDOM]) < 0.03
    totals = [
        np.sum(list(it.values()), 0)
        for it in (result.by_bindings, result.by_edits[sweep.REASSIGNED])
    ]
    assert list(totals[0]) == list(totals[1])
    for chain in result.failures[::10]:
        assert finish(jobs.follow_chain(PAIR, chain)).findings.surgery.works is False


def test_a_chosen_role_is_not_judged():
    chain = Chain(
        ("jump", "twice"), (ChainStep(("jump", "twice"), (0, 0)), ChainStep(("run", "twice")))
    )
    examined = finish(jobs.follow_chain(PAIR, chain, 1, 1))
    assert [it.works for it in examined.history] == [True, None, True]
    assert about_surgery(examined.findings.surgery)[:2] == (None, "A word is in another role")
