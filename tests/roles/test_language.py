"""Surgery inside language models: on planted ones, on tiny random ones, and on t5-small."""

import json
from functools import cache

import numpy as np
import pytest
import transformers

from explorer import api
from explorer.core.jobs import finish
from explorer.roles.chain import ChainStep
from explorer.roles.language import statements, where
from explorer.roles.language.ability import check_ability, is_answer
from explorer.roles.language.by_layer import SwapsByLayer, swaps_by_layer
from explorer.roles.language.document import chain_through
from explorer.roles.language.operation import Target, operate, patched
from explorer.roles.language.study import Study, split
from explorer.roles.language.table import score_edits
from explorer.roles.language.template import SHIPPED, Template, read_template, shipped
from explorer.roles.language.thematic import roles_by_layer
from explorer.roles.scores import Rate
from explorer.roles.settings import PatchSettings
from tests.examine.small import reader
from tests.models import tiny
from tests.roles.planted import NOUNS, TEMPLATE, Planted


@cache
def model(kind):
    return api.open_model(
        tiny.build(kind) if kind in tiny.KINDS else Planted(kind), tiny.tokenizer()
    )


def study(kind, template=(), **settings):
    return Study(model(kind), Template(**TEMPLATE | dict(template)), PatchSettings(**settings))


def verdicts(kind, template=(), **settings):
    table = finish(score_edits(study(kind, template, **settings)))
    return table, [it[:2] for it in statements.about_table(table)]


def test_a_model_that_binds_words_to_roles_passes_and_its_controls_fail():
    table, said = verdicts("tensor", {"answer": "{agent}"})
    record = table.record()
    assert [record[it] for it in ("substitution", "replace", "swap", "accuracy")] == [1] * 4
    assert record["controls"]["no_edit"] == 0
    assert max(record["controls"][it] for it in ("random", "bow_substitution", "bow_swap")) < 0.7
    assert [holds for holds, _ in said] == [True, True, False, True]  # no role stands alone here


def test_roles_that_stand_beside_their_words_move_alone():
    table, said = verdicts("added", layer="blocks.1")
    assert table.share("role_only") == table.share("withheld") == 1
    assert said[0] == (None, "Swaps work, even without roles")
    assert said[2] == (True, "Roles alone swap the meaning")


@pytest.mark.parametrize("kind", ["bag", "constant"])
def test_a_model_that_ignores_roles_gets_no_pass(kind):
    table, said = verdicts(kind)
    assert table.share("swap") == table.share("no_edit") == 1
    assert said[0] == (None, "Swaps cannot be judged")
    assert not any(holds for holds, _ in said)


def test_a_model_that_cannot_do_the_task_is_told_so_first():
    table, said = verdicts("order", {"answer": "{agent}"})
    assert [it.share for it in table.ability.frames.values()] == [1, 0]
    assert said[0] == (False, "The model cannot do the task")
    assert not any(holds for holds, _ in said)


@pytest.mark.parametrize(
    ("kind", "holds"), [("tensor", True), ("added", None), ("bag", None), ("constant", None)]
)
def test_only_bindings_pass_the_swaps_by_layer(kind, holds):
    assert finish(swaps_by_layer(study(kind))).statement().holds is holds


def test_blocks_where_a_bag_of_words_swaps_too_are_counted():
    bindings, bag = (tuple(Rate(it, 40) for it in its) for its in ((40, 30, 5), (38, 4, 5)))
    said = SwapsByLayer(layers=("a", "b", "c"), bindings=bindings, bag=bag).statement()
    assert (said.holds, said.headline, said.witness) == (True, "Swaps work at 2 of 3 blocks", "b")
    assert "At 1 of the 2, they work nearly as well without roles" in said.sentence


@pytest.mark.parametrize("head", ["SequenceClassification", "QuestionAnswering"])
def test_a_task_head_does_not_change_what_is_found_in_an_encoder(head):
    encoder, tokenizer = reader()
    headed = getattr(transformers, f"BertFor{head}")(encoder.config)
    headed.bert = encoder
    bare, found = (
        api.patch_roles(api.open_model(it, tokenizer), "sentences", sentences=200, tested=20)
        for it in (encoder, headed)
    )
    assert dict(found, layer="") == dict(bare, layer="")
    assert bare["replace"] > 0.5


def test_few_sentences_neither_pass_nor_fail():
    _, said = verdicts("tensor", {"fillers": dict.fromkeys(("agent", "patient"), NOUNS[:6])})
    assert all(holds is None and headline.startswith("Too little") for holds, headline in said)


def test_a_template_of_four_sentences_is_edited_but_not_scored():
    keys = {"fillers": dict.fromkeys(("agent", "patient"), NOUNS[:2])}
    table, said = verdicts("added", keys)
    assert said == [(None, "Too little data")]
    assert (table.tested, table.share("swap")) == (0, None)
    assert [it.output == it.expected for it in table.examples] == [True] * 4
    it = study("added", keys)
    trial = it.split.test[0]
    found = finish(operate(it, chain_through(it.template, trial.original, trial.swapped), 1))
    assert found.shown.works
    assert "the fit has seen" in statements.about_prompt_surgery(found).sentence


def test_a_bag_of_words_that_comes_close_leaves_no_claim_of_bindings():
    table, _ = verdicts("tensor")
    shares = {"substitution": 100, "bow_substitution": 76, "swap": 97, "bow_swap": 80}
    rates = table.rates | {name: Rate(right, 100) for name, right in shares.items()}
    said = statements.about_table(table.model_copy(update={"rates": rates, "telling": rates}))
    assert [it[:2] for it in said[:2]] == [
        (None, "Swaps work, even without roles"),
        (None, "A bag of words does nearly as well"),
    ]


@pytest.mark.parametrize(
    ("kind", "thematic", "order", "headline"),
    [
        ("added", [0, 1], [0, 0], "The model uses thematic roles"),
        ("order", [0, 0], [0, 1], "The model goes by word order"),
        ("tensor", [0, 0], [0, 0], "No thematic role is found"),
    ],
)
def test_thematic_role_is_told_from_word_order(kind, thematic, order, headline):
    found = finish(roles_by_layer(study(kind)))
    assert [it.share for it in found.thematic] == pytest.approx(thematic, abs=0.1)
    assert [it.share for it in found.order] == pytest.approx(order, abs=0.1)
    assert statements.about_layers(found).headline == headline


@pytest.mark.parametrize("kind", ["gpt2", "llama", "opt", "bart-decoder", "t5", "bart"])
def test_the_shortcuts_give_what_plain_runs_give(kind):
    it = study(kind, {"prompt": "the z y z {sentence} said", "tokens": 3}, sentences=40, tested=4)
    assert it.start == (3 if it.model.kind == "causal" else 0)
    original, swapped = it.split.test[0].original, it.split.test[0].swapped
    texts = [it.template.fill(it.template.prompt, each) for each in (original, swapped)]
    real, true = (it.model.run([text], capture=[*it.blocks, *it.layers]).states for text in texts)

    edit = finish(patched(it, original, Target(swapped), it.layers))
    whole = {
        at: np.concatenate([real[at][0, : it.start], edit.patch[at]])[None] for at in edit.patch
    }
    (written,) = finish(it.reader.outputs([edit], {}))
    assert [written.text] == it.model.generate(texts[:1], whole, tokens=3)
    other = written._replace(ids=(*written.ids[:-1], written.ids[-1] ^ 1))
    assert finish(it.reader.gives([edit, edit], [written, other], {})) == [True, False]

    found = finish(where.causal_map(it, original, Target(swapped)))
    (wanted,) = finish(it.outputs([swapped], {}))
    ids = [list(it.layout(original).ids)]

    def score(patch):
        with it.model._running():
            (logits,) = it.model._logits_after(ids, [list(wanted.ids[:-1])], patch)
        return float(logits.log_softmax(-1)[range(len(wanted.ids)), wanted.ids].sum())

    plain = np.zeros_like(found.true)
    for layer, token in np.ndindex(plain.shape):
        state = real[block := it.blocks[layer]].copy()
        state[0, it.start + token] = true[block][0, it.start + token]
        plain[layer, token] = score({block: state}) - score({})
    assert abs(plain).max() > 0.01
    assert np.allclose(found.true, plain, atol=2e-3)


def test_a_repetition_penalty_holds_when_outputs_are_checked():
    module = tiny.build("gpt2")
    module.generation_config.repetition_penalty = 50.0
    template = Template(**TEMPLATE | {"tokens": 6})
    it = Study(api.open_model(module, tiny.tokenizer()), template, PatchSettings())
    sentences = template.sample(8, 0)
    outputs = finish(it.outputs(sentences, {}))
    assert all(finish(it.reader.gives(list(map(it.prompt, sentences)), outputs, {})))


def test_the_edit_is_answered_before_the_edited_sentence_is_read():
    read, module = [], Planted("added")
    module.register_forward_pre_hook(lambda _, given: read.extend(map(tuple, given[0].tolist())))
    it = Study(api.open_model(module, tiny.tokenizer()), Template(**TEMPLATE), PatchSettings())
    trial = it.split.test[0]
    job = operate(it, chain_through(it.template, trial.original, trial.swapped), 1)
    early = next(news.partial for news in job if news.partial)
    assert early.shown.output == dict(trial.swapped.fillers)["agent"]
    assert it.layout(trial.swapped).ids not in read
    assert finish(job).shown.works
    assert it.layout(trial.swapped).ids in read


def test_a_chain_with_a_longer_filler_a_moved_role_and_a_share():
    it = study("added", {"fillers": {"agent": [*NOUNS, "y z"], "patient": [*NOUNS, "y z"]}})
    short, long = map(it.template.parse, ["a cat b dog", "a cat b y z"])
    chain = chain_through(it.template, short, long)
    found = finish(operate(it, chain, 1))
    assert [each.text for each in found.tokens if each.new] == ["y", "z"]
    with pytest.raises(api.InputError, match="number of tokens"):
        finish(where.causal_map(it, short, Target(long)))
    assert finish(score_edits(it)).other_length > 0

    chain = chain.then(ChainStep(chain.original, (1, 3)), 0)
    outputs = [finish(operate(it, chain, 1, share)).shown for share in (0.1, 1)]
    assert [(each.output, each.expected) for each in outputs] == [("cat", "dog"), ("dog", "dog")]
    one = finish(operate(it, chain, 1, 1, token=0))
    assert (one.shown.output, statements.about_prompt_surgery(one).holds) == ("cat", None)


def test_an_encoder_is_scored_by_retrieval():
    table, said = verdicts("bert", tested=24)
    assert said[2] == (None, "Roles alone cannot be tested here")
    assert table.layer == "encoder.layer.1"
    assert table.share("no_edit") == table.share("bow_swap") == 0
    assert table.share("swap") > table.share("random")
    assert all(it.expected == table.template.line(it.edited) for it in table.examples)
    assert not finish(check_ability(study("bert"))).generates


def test_a_map_that_mostly_leads_away_names_no_token_as_the_cause():
    cells = ((-2.0, 0.05),)
    found = where.CausalMap(layers=("0",), tokens=("man", "the"), fitted=cells, true=cells, unit="")
    assert statements.about_map(found).headline == "No single state carries the edit"


def test_any_scheme_can_stand_for_the_slots():
    assert verdicts("order", scheme="ltr")[0].share("substitution") == 1
    with pytest.raises(api.InputError, match="nonesuch"):
        verdicts("order", scheme="nonesuch")


def test_no_held_out_sentence_or_edit_is_fitted():
    for template in (Template(**TEMPLATE), shipped("questions")):
        train, *held, _ = split(template, PatchSettings())
        tried = {it for part in held for trial in part for it in (*trial[:2], trial.swapped)}
        assert len(tried) > 100
        assert tried.isdisjoint(train)


def test_a_slot_may_stand_in_the_prompt_alone():
    keys = {"prompt": "{ask} {sentence} said", "fillers": TEMPLATE["fillers"] | {"ask": ["y", "z"]}}
    it = study("gpt2", keys)
    sentence = it.template.parse("z: a cat b dog")
    assert it.template.fill(it.template.prompt, sentence) == "z a cat b dog said"
    assert [at.slot for at in it.layout(sentence).places] == ["ask", "", "agent", "", "patient", ""]


@pytest.mark.parametrize(
    ("output", "right"),
    [("The Doctor.", True), ("the doctors", False), ("the doctor helped the dog", False)],
)
def test_an_answer_is_a_whole_word_without_its_rival(output, right):
    template = shipped("questions")
    assert is_answer(template, template.parse("The doctor helped the dog."), output) is right


@pytest.mark.parametrize(
    ("name", "rival", "shown"),
    [
        ("copying", None, "A cat."),
        ("copying", " A cat.\nOutput", "A cat."),
        ("copying", " A dog.\nOutput", "A cat."),
        ("copying", " A cat.\nInput", " A cat.\nOutput"),
        ("sentences", None, " A cat.\nOutput"),
    ],
)
def test_what_follows_the_answer_is_shown_only_where_it_matters(name, rival, shown):
    assert shipped(name).abridged(" A cat.\nOutput", rival) == shown


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"prompt": "no frame"}, "needs {sentence}"),
        ({"frames": ["a {agent} {thing}"]}, "{thing} has no fillers"),
        ({"frames": ["plain"]}, "frame 1 needs a slot"),
        ({"frames": []}, "at least one frame"),
        ({"fillers": {"agent": ["x"], "patient": ["x"]}}, "too few fillers"),
        ({"answer": "{who}"}, "the answer has {who}"),
        ({"token": 3}, "did you mean tokens"),
        ({"fillers": {"agent": list(map(str, range(3000)))}}, "over the limit"),
    ],
)
def test_a_faulty_template_is_refused_by_its_cause(tmp_path, changes, words):
    (path := tmp_path / "t.json").write_text(json.dumps(TEMPLATE | changes), "utf-16")
    with pytest.raises(api.InputError, match=f"t.json: .*{words}"):
        read_template(path)


def test_a_filler_is_one_word_however_its_accent_is_saved():
    fillers = {"agent": ["caf\u00e9", "x"], "patient": ["cafe\u0301 ", "x"]}
    assert read_template(TEMPLATE | {"fillers": fillers}).fillers["patient"] == ("caf\u00e9", "x")


def test_shipped_sentences_are_read_back_from_their_lines():
    for template in map(read_template, SHIPPED):
        for sentence in template.sample(10, 0):
            assert template.parse(template.line(sentence)) == sentence


@pytest.mark.slow
def test_t5_translates_the_swapped_sentence():
    settings = PatchSettings(sentences=300)
    it = Study(api.open_model("google-t5/t5-small"), shipped("translation"), settings)
    lines = "The doctor helped the lawyer.", "The lawyer helped the doctor."
    found = finish(operate(it, chain_through(it.template, *map(it.template.parse, lines)), 1))
    assert found.history[0].output == "Der Arzt hat dem Anwalt geholfen."
    assert found.shown.output == found.shown.expected == "Der Anwalt hat dem Arzt geholfen."
