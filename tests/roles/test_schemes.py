import numpy as np
import pytest

from explorer.api import RoleStudy
from explorer.core.errors import InputError
from explorer.core.jobs import finish
from explorer.core.plugins import registry
from explorer.core.registry import Lazy, Registry
from explorer.roles import tpr
from explorer.roles.construction import construct
from explorer.roles.document import shipped_pair
from explorer.roles.schemes import compare, fixed, rules
from explorer.roles.schemes.features import FEATURES, FeatureScheme, word_features
from explorer.roles.settings import FitSettings
from tests.roles.sampling import Planted

PAIR = shipped_pair()
COMMAND = ("jump", "opposite", "left", "twice", "after", "run")


@pytest.mark.parametrize(
    ("scheme", "tokens", "roles"),
    [
        (fixed.tree, "523719", "LL LRLL LRLR LRR RL RR"),
        (fixed.tree, "4", "L"),
        (fixed.tree, COMMAND, "LLLL LLLR LLR LR RL RR"),
        (fixed.rtl, "abc", "2 1 0"),
        (fixed.bi, "abc", "0,2 1,1 2,0"),
        (fixed.wickel, "abc", "#·b a·c b·#"),
        (fixed.clause, ("run", "and", "jump", "twice"), "and 1 and and 2 and 2"),
        (
            FeatureScheme(name="x", features=("clause", "length")),
            COMMAND[3:],
            "first·3 none·3 second·3",
        ),
    ],
)
def test_roles(scheme, tokens, roles):
    bindings = tpr.bind(tuple(tokens), scheme(tuple(tokens)))
    assert " ".join(binding.role_name for binding in bindings) == roles


@pytest.mark.parametrize("text", ["and", "x and", "after x and y", "7", "jump and run"])
def test_every_word_has_every_feature(text):
    assert [list(word) for word in word_features(text.split())] == [list(FEATURES)] * len(
        text.split()
    )


def test_scan_schemes_rank_as_known():
    fits = {name: finish(compare.fit(PAIR, name, (), FitSettings())) for name in ("rtl", "clause")}
    assert (
        fits["rtl"].score.substitution_accuracy
        < 0.2
        < 0.7
        < fits["clause"].score.substitution_accuracy
    )
    assert fits["rtl"].control > 0.98 > fits["rtl"].score.r2
    assert (fits["rtl"].published, fits["clause"].published) == (0.07, None)


@pytest.mark.parametrize(("scheme", "gap"), [(fixed.rtl, 1e-4), (fixed.ltr, 1e-2)])
def test_iterating_gives_what_solving_gives(monkeypatch, scheme, gap):
    planted = Planted(words=30)
    texts = planted.sequences(2000)
    bound = [tpr.bind(words, scheme(words)) for words in map(str.split, texts)]
    exact = finish(tpr.fit_table(bound, planted.encode(texts))).encode(bound)
    monkeypatch.setattr(tpr, "_MOST_DIRECT", 0)
    iterated = finish(tpr.fit_table(bound, planted.encode(texts))).encode(bound)
    assert np.mean((exact - iterated) ** 2) < gap * exact.var()


def test_only_the_factorised_encoder_copes_with_withheld_pairs():
    planted = Planted(words=12, width=16)
    fillers, roles = planted.random.normal(size=(12, 3)), planted.random.normal(size=(4, 2))
    planted.table = np.einsum(
        "wf,pr,frd->wpd", fillers, roles, planted.random.normal(size=(3, 2, 16))
    )
    pair = RoleStudy(planted.sequences(3000), planted.encode)._document.pair
    closed, factorised = (
        finish(
            compare.fit(
                pair, "rtl", (), FitSettings(withheld_pairs=True, encoder=encoder, device="cpu")
            )
        )
        for encoder in ("closed-form", "factorised")
    )
    assert closed.withheld == factorised.withheld != ()
    assert closed.unseen == 1
    assert closed.score.r2 < 0.85 < 0.95 < factorised.score.r2
    with pytest.raises(InputError, match="no binding can be withheld"):
        finish(compare.fit(pair, "bow", (), FitSettings(withheld_pairs=True)))


def test_a_plugins_scheme_is_compared_and_a_faulty_one_fails_alone(monkeypatch):
    schemes = registry().role_schemes.entries
    monkeypatch.setitem(
        schemes, "back", Lazy(lambda tokens: [-i for i in range(len(tokens))][::-1])
    )
    monkeypatch.setitem(schemes, "short", Lazy(lambda tokens: [0]))
    planted = Planted()
    pair = RoleStudy(planted.sequences(300), planted.encode)._document.pair
    fits = {fit.scheme: fit for fit in finish(compare.compare(pair, (), FitSettings())).fits}
    assert fits["back"].score.r2 > 0.999
    assert "the scheme short fails on" in fits["short"].note
    assert "bracketed" in fits["tree"].note


def test_the_steps_add_up_to_roles_own_encoding_and_unbind():
    built = finish(construct(PAIR, COMMAND, "learned", (), None))
    count = len(COMMAND)
    assert built.total(count) == pytest.approx(sum(map(built.product, range(count))), abs=1e-5)
    assert built.projected(count) == pytest.approx(PAIR.roles.model.snapped([COMMAND])[0], abs=1e-4)
    for position in range(count):
        vector, _, held = built.unbind(position)
        assert vector == pytest.approx(sum(built.factors.fillers[it] for it in held), abs=1e-3)


def test_rules_agree_with_role_and_export_as_a_plugin():
    explanation = finish(rules.explain(PAIR))
    assert explanation.levels[explanation.suggested].agreement >= 0.98
    assert explanation.levels[0].agreement < 0.1
    level = explanation.levels[6]
    listed = explanation.rules(level.rules)
    assert len({rule.text for rule in listed}) == level.rules == 128
    assert sum(rule.share for rule in listed) == pytest.approx(1)

    plugin, added = {}, Registry()
    exec(explanation.plugin(level.rules, "mine"), plugin)
    plugin["register"](added)
    test = PAIR.network.split.test
    theirs = PAIR.roles.model.assign(test)
    same = [
        tpr.bind(a, added.role_schemes["mine"](a)) == b for a, b in zip(test, theirs, strict=True)
    ]
    assert np.mean(same) == pytest.approx(level.agreement, abs=0.001)
