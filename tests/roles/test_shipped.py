"""The shipped pair is evaluated afresh here, on commands that it was not trained on."""

import random
from importlib.resources import files

import numpy as np
import pytest

from explorer.core.jobs import finish
from explorer.roles import jobs
from explorer.roles.chain import Chain
from explorer.roles.document import shipped_pair
from explorer.roles.examples import EXAMPLES
from explorer.roles.role import score_mode
from explorer.roles.scores import encode_all, exact_match
from explorer.roles.settings import NetworkSettings, RoleSettings
from explorer.roles.statements import about_surgery
from explorer.roles.task import Edit, swapped
from tests.roles.sampling import one_word_edits

PAIR = shipped_pair()
NETWORK, ROLE = PAIR.network, PAIR.roles


def edit(original, edited):
    return Edit(tuple(original.split()), tuple(edited.split()))


def examine(edit):
    return finish(jobs.follow_chain(PAIR, Chain.through(*edit))).findings


@pytest.fixture(scope="module")
def held_out():
    return finish(encode_all(NETWORK.encode, NETWORK.task, NETWORK.split.test))


def test_it_is_small_and_made_with_the_defaults():
    assert len((files("explorer.resources") / "models/scan.cexp").read_bytes()) < 3_000_000
    assert NETWORK.record.settings == NetworkSettings(device="cpu")
    assert ROLE.record.settings == RoleSettings(device="cpu")


def test_the_network(held_out):
    accuracy = finish(exact_match(NETWORK.model.decode, held_out.vectors, held_out.outputs))
    assert accuracy >= 0.995
    assert accuracy == pytest.approx(NETWORK.record.accuracy, abs=0.001)


def test_snapped_roles(held_out):
    score = finish(score_mode(ROLE.model, held_out, NETWORK.model.decode, snap=True))
    assert score.substitution_accuracy >= 0.92
    assert score.model_dump() == pytest.approx(ROLE.record.scores.snapped.model_dump(), abs=0.001)


def test_one_word_surgery():
    results = finish(jobs.operate(PAIR, one_word_edits(NETWORK, random.Random(0))))
    assert len(results) == 4182
    assert np.mean([it.output == it.expected for it in results]) >= 0.93
    unedited = NETWORK.model.decode(np.stack([it.before for it in results[:300]]), ())
    assert np.mean([a == it.expected for a, it in zip(unedited, results, strict=False)]) < 0.05


@pytest.mark.parametrize("example", EXAMPLES.values(), ids=EXAMPLES)
def test_an_example_is_a_sum_of_its_bindings_and_is_never_encoded(example, monkeypatch):
    read, encode = [], NETWORK.model.encode
    monkeypatch.setattr(NETWORK.model, "encode", lambda them: read.extend(them) or encode(them))
    findings = examine(example.chain.edit)
    it, vectors = findings.surgery, findings.vectors
    assert set(read) == {example.chain.original}
    change = sum(vectors[it.new[i]] for i in it.added) - sum(vectors[it.old[i]] for i in it.removed)
    assert it.after == pytest.approx(it.before + change, abs=1e-4)
    assert it.output == it.expected


def test_no_edit_changes_nothing():
    findings = examine(edit("jump twice", "jump twice"))
    it = findings.surgery
    assert (it.removed, it.added, it.relative_change) == ((), (), 0)
    assert about_surgery(findings.surgery)[0] is None


def test_roles_do_not_depend_on_the_other_commands_in_a_batch():
    commands = [("jump",), *NETWORK.split.test[:20]]
    assert ROLE.model.assign(commands) == [ROLE.model.assign([each])[0] for each in commands]


def test_links_hold_for_any_two_commands():
    choose = random.Random(1).choice
    for _ in range(40):
        findings = examine(Edit(choose(NETWORK.split.test), choose(NETWORK.split.test)))
        it = findings.surgery
        assert len(it.old) - len(it.removed) == len(it.new) - len(it.added)
        for position in set(range(len(it.old))) - set(it.removed):
            (twin,) = findings.link_old(position).new
            assert it.new[twin] == it.old[position]
            assert findings.link_new(twin).old == {position}
        lit = [findings.link_new(position).actions for position in range(len(it.new))]
        assert all(lit)
        assert set().union(*lit) == set(range(len(it.expected)))


def test_surgery_on_lone_clauses():
    task = NETWORK.task
    edits = [
        Edit(command, swapped(command, position, word))
        for command in task.outputs
        if not {"and", "after"} & set(command)
        for position in range(len(command))
        for word in task.swaps(command, position)
    ]
    assert np.mean([it.output == it.expected for it in finish(jobs.operate(PAIR, edits))]) >= 0.93
