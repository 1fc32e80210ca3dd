import random
from itertools import islice, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.core.dag import Dag, Node
from explorer.core.errors import InputError
from explorer.core.jobs import finish
from explorer.graphs import expression, families
from explorer.graphs.pebbling import search
from explorer.graphs.pebbling.game import Game, IllegalMoveError, PebbleSettings
from explorer.graphs.pebbling.hint import hint
from explorer.graphs.pebbling.numbered import Numbered
from explorer.graphs.pebbling.schedule import Schedule
from explorer.graphs.pebbling.solve import fewest_pebbles, fewest_placements, trade_off
from tests.graphs.cases import dag_of, dags, fewest_placements_by_force, reference

UNHURRIED = {"timeout": 600}
EVERY_RULE = [
    PebbleSettings(rule=rule, one_shot=one_shot, goal=goal, **UNHURRIED)
    for rule, one_shot, goal in product(("sliding", "plain"), (False, True), ("all", "each"))
]
SLIDING = EVERY_RULE[0]


def solve(dag, **rules):
    return finish(fewest_pebbles(dag, PebbleSettings(**UNHURRIED | rules)))


def replayed(dag, rules, solution):
    game = Game(dag, rules, solution.schedule)
    assert game.won
    assert (game.peak, game.placements) == (solution.schedule.pebbles, solution.schedule.placements)
    return game


@pytest.mark.parametrize(
    ("key", "rules"),
    [
        ("sliding", {}),
        ("nonsliding", {"rule": "plain"}),
        ("sliding_oneshot", {"one_shot": True}),
        ("nonsliding_oneshot", {"rule": "plain", "one_shot": True}),
    ],
)
def test_every_reference_optimum(key, rules):
    for case in reference("pebbling.jsonl"):
        found = solve(dag_of(case), **rules)
        assert (found.schedule.pebbles, found.optimal) == (case[key], True), case["name"]


def test_every_reference_trade_off():
    for case in reference("pebbling.jsonl"):
        curve = finish(trade_off(dag_of(case), SLIDING))
        points = [[each.schedule.pebbles, each.schedule.placements] for each in curve]
        assert points == case["tradeoff_sliding"], case["name"]
        assert all(each.shortest for each in curve)
        assert solve(dag_of(case)).schedule.placements == case["min_placements_sliding"]


@pytest.mark.parametrize(
    "case",
    [case for case in reference("pebbling-hard.jsonl") if case["sliding"]],
    ids=lambda case: case["name"],
)
def test_hard_reference_optima(case):
    found = solve(dag_of(case))
    assert (found.schedule.pebbles, found.optimal) == (case["sliding"], True)


@pytest.mark.parametrize("rules", EVERY_RULE, ids=lambda r: f"{r.rule}-{r.one_shot}-{r.goal}")
@given(dag=dags(), spare=st.integers(0, 2))
def test_solvers_agree_with_brute_force(rules, dag, spare):
    found = finish(fewest_pebbles(dag, rules))
    least = replayed(dag, rules, found).peak
    assert found.optimal
    assert fewest_placements_by_force(dag, rules, least - 1) is None
    shortest = finish(fewest_placements(dag, rules, least + spare))
    game = replayed(dag, rules, shortest)
    assert game.peak <= least + spare
    assert game.placements == fewest_placements_by_force(dag, rules, least + spare)


@pytest.mark.parametrize("rules", EVERY_RULE, ids=lambda r: f"{r.rule}-{r.one_shot}-{r.goal}")
def test_denser_graphs_agree_with_brute_force(rules):
    for seed in range(12):
        dice = random.Random(seed)
        edges = [(f"v{u}", f"v{v}") for v in range(2, 10) for u in dice.sample(range(v), 2)]
        dag = Dag.from_edges(edges)
        found = finish(fewest_pebbles(dag, rules))
        assert found.optimal
        assert fewest_placements_by_force(dag, rules, found.schedule.pebbles - 1) is None


@pytest.mark.parametrize(
    ("dag", "pebbles"),
    [
        (families.path(30_000), 1),
        (families.unidirectional(50), 2),
        (families.tree(14, 2), 15),
        (families.tree(3, 4), 10),
        (families.pyramid(4, 3), 9),
        (families.grid(5, 9), 5),
    ],
)
def test_known_formulas(dag, pebbles):
    found = solve(dag)
    assert (found.schedule.pebbles, found.optimal) == (pebbles, True)
    assert solve(dag, rule="plain").schedule.pebbles == pebbles + 1


def test_an_interrupted_search_gives_honest_bounds():
    case = reference("pebbling-hard.jsonl")[4]
    found = solve(dag_of(case), timeout=0)
    assert found.lower_bound <= case["sliding"] < found.schedule.pebbles
    assert not found.optimal


@pytest.mark.parametrize(("limit", "value"), [("_MEMORY", 20_000), ("MOST_NODES", 30)])
def test_a_capped_search_gives_honest_bounds(monkeypatch, limit, value):
    monkeypatch.setattr(search, limit, value)
    case = reference("pebbling-hard.jsonl")[1]
    found = solve(dag_of(case))
    assert found.lower_bound <= case["sliding"] <= found.schedule.pebbles
    assert not found.optimal


def test_eviction_narrows_a_wide_interval_before_the_search_ends():
    job = fewest_pebbles(families.backpropagation(400), SLIDING)
    uppers = (news.partial.schedule.pebbles for news in job if news.partial)
    assert 2 < next(each for each in uppers if each < 400) <= 28


def test_a_search_goes_on_from_what_is_known():
    dag, hurried = families.backpropagation(6), SLIDING.but({"timeout": 0})
    assert finish(fewest_pebbles(dag, hurried, solve(dag))).optimal
    with pytest.raises(InputError, match="needs at least 4"):
        finish(fewest_placements(families.pyramid(3), SLIDING, 2, solve(families.pyramid(3))))


def test_answers_only_improve():
    seen = []
    job = fewest_pebbles(dag_of(reference("pebbling-hard.jsonl")[0]), SLIDING)
    finish(job, lambda news: news.partial and seen.append(news.partial))
    assert len(seen) > 1
    assert [each.lower_bound for each in seen] == sorted(each.lower_bound for each in seen)
    uppers = [each.schedule.pebbles for each in seen]
    assert uppers == sorted(uppers, reverse=True)


def test_impossible_requests_are_refused():
    with pytest.raises(InputError, match="needs at least 4 pebbles"):
        finish(fewest_placements(families.pyramid(3), SLIDING, 3))
    with pytest.raises(InputError, match="no nodes"):
        solve(Dag({}))


@pytest.mark.parametrize(
    ("rules", "moves", "complaint"),
    [
        ({}, ["place f1"], "f1 is waiting for a and b"),
        ({}, ["place a", "place a"], "already holds"),
        ({}, ["remove a"], "no pebble to remove"),
        ({}, ["place a", "slide a b"], "a is not an argument of b"),
        ({}, ["place a", "slide a f1"], "waiting for b"),
        ({}, ["place z"], "no node z"),
        ({"rule": "plain"}, ["place a", "place b", "slide a f1"], "plain rule has no slides"),
        ({"one_shot": True}, ["place a", "remove a", "place a"], "One-shot"),
    ],
)
def test_an_illegal_move_names_its_rule_and_changes_nothing(rules, moves, complaint):
    *legal, illegal = [tuple(move.split()) for move in moves]
    game = Game(expression.parse("f(a, b)"), PebbleSettings(**rules), legal)
    before = set(game.held), game.placements
    with pytest.raises(IllegalMoveError, match=complaint):
        game.play(illegal)
    assert (game.held, game.placements) == before


@given(dag=dags(), rules=st.sampled_from(EVERY_RULE))
def test_a_schedule_knows_every_position(dag, rules):
    moves = list(finish(fewest_pebbles(dag, rules)).schedule)
    schedule = Schedule.of_moves(moves)
    for step in range(len(moves) + 1):
        held = Game(dag, rules, moves[:step]).held
        assert set(schedule.held_at(step)) == held
        assert schedule.in_use()[step] == len(held)


@given(dag=dags(7), rules=st.sampled_from(EVERY_RULE), seed=st.integers(0, 99))
def test_hints_finish_any_game_as_well_as_it_can_be(dag, rules, seed):
    dice, game, moves = random.Random(seed), Game(dag, rules), []
    for name in dice.choices(dag.order, k=4):
        if not game.won and (name in game.held or game.can_pebble(name)):
            moves.append(("remove" if name in game.held else "place", name))
            game.play(moves[-1])
    par = finish(fewest_pebbles(dag, rules)).schedule.pebbles
    budgets = range(max(par, game.peak), len(dag) + 1)
    possible = {
        k: fewest_placements_by_force(dag, rules, k, game.held, game.reached) for k in budgets
    }
    best = next(((k, game.placements + n) for k, n in possible.items() if n is not None), None)
    if best is None:
        with pytest.raises(InputError, match="cannot be won"):
            finish(hint(dag, rules, moves, par))
        return
    while not game.won and len(moves) < 100:
        moves.append(finish(hint(dag, rules, moves, par)))
        game.play(moves[-1])
    assert game.won
    assert (game.peak, game.placements) == best


def test_nodes_that_no_output_needs_are_left_alone():
    dag = Dag({"a": Node(), "b": Node(("a",), output=True), "unused": Node(("a", "b"))})
    assert list(solve(dag).schedule) == [("place", "a"), ("slide", "a", "b")]


def test_a_search_with_many_outputs_can_be_stopped_within_a_state(monkeypatch):
    dice = random.Random(0)
    edges = [(f"x{dice.randrange(900)}", f"y{out}") for out in range(300) for _ in range(3)]
    masks = search.Masks(Numbered.of(Dag.from_edges(edges), PebbleSettings()))
    settle, settled = search._Space.settle, []
    monkeypatch.setattr(search._Space, "settle", lambda *it: settled.append(1) or settle(*it))
    for each in (search.any_schedule(masks, 302), search.shortest_schedule(masks, 302, 10**6)):
        settled.clear()
        assert len(list(islice(each, 5))) == 5
        assert len(settled) < 10
