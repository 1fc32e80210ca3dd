"""The influence of tokens, by attention and by the gradient."""

import numpy as np
import pytest
import torch
from scipy.stats import spearmanr

from explorer import api
from explorer.graphs.measurements import TokenInfluence
from explorer.graphs.tokens import TokenAnalysis, readable
from explorer.models.model import Token
from tests.models import tiny

TEXT = "a dog ran far away and sat on the mat"


def opened(kind):
    return api.open_model(tiny.build(kind), tiny.tokenizer())


def test_the_bytes_of_one_character_show_that_character():
    pieces = [("é", 0, 1), (" a", 1, 3), ("æľ", 3, 4), ("¬", 3, 4), ("</s>", 0, 0)]
    tokens = [Token(text, 0, start, end) for text, start, end in pieces]
    assert readable("é a本", tokens) == ["é", " a", "本…", "…本", "</s>"]


def test_a_causal_model_against_its_own_gradient_and_attention():
    module, ids = tiny.build("gpt2"), torch.tensor([tiny.tokenizer()(TEXT).input_ids])
    found = api.token_influence(api.open_model(module, tiny.tokenizer()), TEXT, 6, top_k=2, c=3)
    module.set_attn_implementation("eager")
    embedded = module.transformer.wte(ids).detach().requires_grad_()
    output = module(inputs_embeds=embedded, output_attentions=True)
    output.logits[0, 6].max().backward()
    norms = embedded.grad[0].norm(dim=1)
    assert found["measured"] == pytest.approx((norms / norms.sum()).tolist(), abs=1e-5)
    paths = torch.eye(10)
    for weights in (each[0].mean(0) for each in output.attentions):
        reads = torch.eye(10).scatter(1, weights.topk(2).indices, 1).tril()
        paths = 3 * reads @ paths
    assert found["absolute"] == paths[6].tolist()
    assert found["structural"][7:] == found["measured"][7:] == [0, 0, 0]
    expected = spearmanr(found["structural"][:7], found["measured"][:7]).statistic
    assert found["agreement"] == pytest.approx(expected)


@pytest.mark.parametrize("kind", ["classifier", "t5", "bart", "xlnet"])
def test_an_encoder_sees_later_tokens_too(kind):
    found = api.token_influence(opened(kind), TEXT, 0)
    assert found["tokens"] == TEXT.split()
    assert min(found["measured"]) > 0
    assert (sum(found["measured"]), sum(found["structural"])) == pytest.approx((1, 1))


def verdict(measured):
    """In three layers where each token reads all before it, earlier tokens have more paths."""
    count = len(measured)
    layer = tuple(tuple(range(place + 1)) for place in range(count))
    found = TokenInfluence(
        tokens=("a",) * count,
        position=count - 1,
        parents=(layer,) * 3,
        measured=measured,
        visible=count,
        target="",
    )
    return TokenAnalysis(found).statements[0]


def test_the_verdict_is_not_fooled():
    falling, dice = np.linspace(1, 0, 12).tolist(), np.random.default_rng(1)
    assert (verdict(falling).holds, verdict(falling).samples) == (True, 12)
    assert verdict(falling[::-1]).holds is False
    assert verdict([0.1] * 12).holds is verdict(falling[:4]).holds is None
    assert sum(verdict(dice.random(12).tolist()).holds for _ in range(100)) <= 12


def test_refusals():
    for model, text, position, complaint in (
        (opened("gpt2"), "the cat", 2, "the text has 2 tokens"),
        (opened("gpt2"), " ", -1, "type a text"),
        (torch.nn.Linear(2, 2), "the cat", -1, "cannot read text"),
    ):
        with pytest.raises(api.InputError, match=complaint):
            api.token_influence(model, text, position)


def test_constants_are_no_sources_of_an_operator_graph():
    dag = api.trace(
        tiny.build("gpt2"), torch.zeros(1, 4, dtype=torch.long), keywords={"use_cache": False}
    )
    assert "arange_1" in dag.sources
    assert api.influence(dag)["relative"] == {"input_1": 1}
