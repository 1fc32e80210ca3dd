import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch import nn

from explorer.core.dag import Dag, Node
from explorer.core.jobs import finish
from explorer.graphs import families
from explorer.graphs.influence import influence
from explorer.learning import (
    comparison,
    composition,
    controller,
    experiments,
    parse_gap,
    systematicity,
)
from explorer.learning.builtin import registered
from explorer.learning.dag_model import (
    DagModel,
    LinearSpan,
    TanhSpan,
    TokenEncoder,
    Wiring,
    span_network,
    widest,
)
from explorer.learning.machine import program_for
from explorer.learning.sensitivity import gains
from explorer.learning.sequences import ARCHITECTURES, MIDDLE, MODULUS, length_of, random_sum
from explorer.learning.settings import ParseSettings, SensitivitySettings, SystematicitySettings
from explorer.learning.trials import ComparisonSettings, ExampleSettings


def test_a_batch_of_different_dags_equals_node_by_node_evaluation():
    torch.manual_seed(0)
    dags = [build(7) for build in ARCHITECTURES.values()]
    dags += [
        families.path(1),
        families.second_example(),
        random_sum(3, np.random.default_rng(0)).parse,
    ]
    model = DagModel(TokenEncoder(9, 7, 4), span_network(7, 4, 8), nn.Linear(4, 2)).double()
    tokens = torch.randint(9, (len(dags), 7))
    together = model(tokens, [Wiring.of(dag, 7) for dag in dags])
    for dag, encoded, result in zip(dags, model.e(tokens), together, strict=True):
        values = dict(zip(dag.sources, encoded, strict=False))
        for name in dag.order:
            if arguments := [values[each] for each in dag.nodes[name].arguments]:
                padding = [torch.zeros(4)] * (7 - len(arguments))
                values[name] = model.g(torch.stack(arguments + padding)[None])[0]
        alone = model.h(torch.stack([values[name] for name in dag.outputs]).mean(0))
        assert torch.allclose(alone, result)


@settings(max_examples=30)
@given(st.integers(2, 14), st.integers(0, 1000), st.floats(0.3, 3), st.booleans())
def test_sensitivity_is_at_most_delta_and_equal_for_a_linear_g(nodes, seed, c, many_outputs):
    random = np.random.default_rng(seed)
    dag = (
        families.attention(nodes // 3 + 1, seed=seed)
        if many_outputs
        else families.random_dag(nodes, 3, seed)
    )
    base = torch.tensor(random.normal(0, 0.1, (8, len(dag.sources), 8)))
    bent = TanhSpan(c, widest(dag), 8, random)
    for token, delta in enumerate(map(float, influence(dag, c).absolute.values())):
        nudge = torch.tensor(random.normal(0, 0.05, (8, 8)))
        assert gains(dag, LinearSpan(c), base, token, nudge) == pytest.approx(delta, abs=1e-9)
        assert gains(dag, bent, base, token, nudge) <= delta * (1 + 1e-9) + 1e-12


def test_the_sensitivity_report_fails_for_a_g_that_is_steeper_than_c(monkeypatch):
    def run():
        return finish(experiments.sensitivity(families.path(1), SensitivitySettings()))

    assert run().holds
    assert [row[0] for row in run().table[1:]] == [f"e{number}" for number in range(1, 8)]
    monkeypatch.setattr(TanhSpan, "forward", lambda self, arguments: 2.1 * arguments.sum(1))
    assert run().holds is False


def test_sensitivity_passes_over_the_constants_of_a_traced_model():
    nodes = {"ones": Node(function="ones", shape="4"), "x": Node(shape="4")}
    dag = Dag({**nodes, "relu": Node(("x",)), "add": Node(("ones", "relu"))})
    found = finish(experiments.sensitivity(dag, SensitivitySettings(dag="The chosen graph")))
    assert found.holds
    assert [row[:3] for row in found.table[1:]] == [("x", "4", "4")]


def test_a_sum_has_the_value_of_its_text():
    random = np.random.default_rng(0)
    for operands in [*range(2, 9)] * 5:
        drawn = random_sum(operands, random)
        text = "".join(drawn.tokens).replace("×", "*").replace("−", "-")
        assert (eval(text) % MODULUS, len(text)) == (drawn.value, length_of(operands))


def test_the_true_parse_learns_unseen_expressions_and_a_fixed_dag_does_not(monkeypatch):
    monkeypatch.setattr(parse_gap, "ARCHITECTURES", {"Balanced tree": families.balanced_tree})
    how = ParseSettings(operands=4, examples=3000)
    training, tests = finish(parse_gap.split(how))
    assert not {each.tokens for each in training} & {s.tokens for test in tests for s in test}
    parse, fixed, _ = finish(experiments.parse_against_fixed(how)).series
    assert parse.x == (7, 11)
    assert max(parse.y) <= 5 < 30 < fixed.y[-1]


def test_mixed_sequences_are_new_and_made_of_parts_that_were_trained_on():
    training, seen, mixed = systematicity.split(np.random.default_rng(0))

    def rows(array):
        return set(map(tuple, array.tolist()))

    assert not rows(training) & (rows(seen) | rows(mixed))
    assert rows(mixed[:, MIDDLE]) <= rows(training[:, MIDDLE])
    assert rows(np.delete(mixed, MIDDLE, 1)) <= rows(np.delete(training, MIDDLE, 1))


def test_systematicity_measures_each_dag_over_seeds(monkeypatch):
    two = {name: ARCHITECTURES[name] for name in ("Unidirectional", "Balanced tree")}
    monkeypatch.setattr(systematicity, "ARCHITECTURES", two)
    how = SystematicitySettings(seeds=2, epochs=1)
    seen, unseen = finish(experiments.systematicity(how)).series
    assert seen.x == (1.5**3, 1.5**6)
    assert all(
        low < y < high for low, y, high in zip(unseen.low, unseen.y, unseen.high, strict=True)
    )


@pytest.mark.parametrize(
    "dag", [families.tree(4), families.pyramid(4), families.random_dag(20, 3, 1)]
)
def test_the_controller_learns_to_attend_and_forget_as_the_pebbling_does(dag):
    program, _ = finish(program_for(dag))
    assert finish(controller.teach(program, 0, "cpu")) == program


def test_structure_beats_no_structure_on_a_small_tree():
    how = ComparisonSettings(seeds=3, most_examples=32, starts=8, steps=60)
    tree, library = composition.blank(families.tree(2)), registered("Latin squares")
    trials = finish(comparison.exact_trials(tree, library, ExampleSettings(), how))
    for examples, unseen in zip(trials.examples[..., :-1], trials.unseen[..., :-1], strict=True):
        assert not set(map(tuple, examples.tolist())) & set(map(tuple, unseen.tolist()))
    last = {each.name: each for each in finish(comparison.train_learners(trials)).series}
    assert last["Exact"].y[0] < 50 < last["Exact"].y[-1] == last["Gradient"].high[-1] == 100
    assert last["No structure"].y[-1] < 30
    assert last["Counting bound"].x[0] == pytest.approx(3 * 3 / np.log2(5))
