"""Each engine beside what one would otherwise use, at a usual size and at ten times that.

A section gives two functions for one input, ours and the other's, whose answers must agree. A peer
is another project's tool. A baseline is plain code that we wrote, where no peer installs.
"""

import contextlib
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
import zlib
from pathlib import Path

import numpy as np

from explorer import api
from explorer.core.jobs import finish
from explorer.graphs import families
from explorer.graphs.placing import laid_out
from tests.benchmarks.comparing import CAP, Timed, compare, in_cpu_time
from tests.benchmarks.graphs import local_random

SECTIONS = {}
# GAP times itself, so that its start does not count. Its first group is the warm-up.
GAP_LATTICE = """
for points in [6, SIZE] do
  G := DihedralGroup(IsPermGroup, 2 * points);;
  started := Runtime();;
  L := LatticeSubgroups(G);;
  below := MaximalSubgroupsLattice(L);;
  sizes := List(ConjugacyClassesSubgroups(L), Size);;
  Print(Runtime() - started, " ", Sum(sizes), " ", Number(sizes, size -> size = 1), " ");
  Print(sizes * List(below, Length), "\\n");
od;
QUIT;
"""


def section(title, size, peer):
    def add(function):
        SECTIONS[function.__name__] = title, size, peer, function
        return function

    return add


@section("Laying out {:,} nodes", 1000, "Graphviz's dot")
def layout(size):
    import pygraphviz

    dag = local_random(size)
    theirs = pygraphviz.AGraph(directed=True)
    theirs.add_edges_from(edge[:2] for edge in dag.edges())

    def downward(height):
        return sum(height(target) < height(source) for source, target, _ in dag.edges())

    def ours():
        places = laid_out(api.Drawing(dag)).positions
        return lambda: downward(lambda node: -places[node][1])

    def peer():
        theirs.layout("dot")
        return lambda: downward(lambda it: float(theirs.get_node(it).attr["pos"].split(",")[1]))

    return ours, peer


@section("Reading GraphML of {:,} nodes", 10_000, "networkx")
def reading(size):
    import networkx as nx

    api.write_graph(local_random(size), path := Path(f"{size}.graphml"))

    def edges(read):
        graph = read(path)
        return lambda: (len(graph), sorted(edge[:2] for edge in graph.edges()))

    return in_cpu_time(lambda: edges(api.read_graph)), in_cpu_time(lambda: edges(nx.read_graphml))


@section("The fewest pebbles of {:,} random nodes", 25, "baseline, breadth-first search,")
def pebbling(size):
    dag = families.random_dag(size)
    bit = {name: 1 << number for number, name in enumerate(dag.order)}
    needs = {bit[name]: {bit[it] for it in node.arguments} for name, node in dag.nodes.items()}
    goal = sum(bit[name] for name in dag.outputs)

    def moves(state, most):
        for node, arguments in needs.items():
            if state & node:
                yield state ^ node
            elif all(state & each for each in arguments):
                yield from (state ^ each | node for each in arguments)
                yield from [state | node] * (state.bit_count() < most)

    def peer():
        for most in itertools.count(1):
            seen = front = {0}
            while front := {new for state in front for new in moves(state, most)} - seen:
                if any(state & goal == goal for state in front):
                    return most
                seen |= front
        return None

    return lambda: api.pebble(dag, timeout=CAP)["pebbles"], peer


@section("The influence of the sources of {:,} nodes", 10_000, "baseline, a pass over networkx,")
def influence(size):
    import networkx as nx

    dag = families.balanced_tree(size // 2)
    graph = nx.MultiDiGraph([edge[:2] for edge in dag.edges()])

    def peer():
        reach = {}
        for node in reversed(list(nx.topological_sort(graph))):
            reach[node] = sum(2 * reach[user] for _, user in graph.out_edges(node)) or 1
        return {node: reach[node] for node in graph if not graph.in_degree(node)}

    return lambda: api.influence(dag)["absolute"], peer


@section("Translations and a turn of a torus of {:,} points", 1000, "sympy")
def groups(size):
    from sympy.combinatorics import Permutation, PermutationGroup

    side = round(size**0.5)
    cells = np.arange(side * side).reshape(side, side)
    parts = [[np.roll(cells, 1, axis).ravel() for axis in (0, 1)], [np.rot90(cells).ravel()]]

    def ours():
        found = api.check_group({"degree": cells.size, "subgroups": parts})
        return found["order"], found["A2"]

    def peer():
        subgroups = [PermutationGroup([Permutation(p.tolist()) for p in it]) for it in parts]
        whole = PermutationGroup([p for each in subgroups for p in each.generators])
        return whole.order(), [each.is_normal(whole) for each in subgroups]

    return ours, peer


@section("The subgroup lattice of a dihedral group on {:,} points", 12, "GAP")
def lattice(size):
    from explorer.groups import lattice
    from explorer.groups.schreier_sims import generate

    points = np.arange(size, dtype=np.int32)
    group = finish(generate(np.stack([np.roll(points, 1), points[::-1]])))

    def ours():
        found = finish(lattice.lattice(group))
        return [len(found.subgroups), sum(found.normal), len(found.covers)]

    def peer():
        script = GAP_LATTICE.replace("SIZE", str(size))
        output = subprocess.check_output(["gap", "-q", "-b"], input=script, text=True)
        milliseconds, *counts = map(int, output.split()[-4:])
        return Timed(max(milliseconds, 1) / 1000, counts)

    return in_cpu_time(ours), peer


@section("One role scheme on {:,} encodings of 256", 10_000, "scikit-learn's Ridge")
def roles(size):
    from sklearn.feature_extraction import DictVectorizer
    from sklearn.linear_model import Ridge

    from explorer.roles.tpr import fit_table
    from tests.roles.sampling import Planted

    planted = Planted(100, 12, 256)
    texts = planted.sequences(size)
    vectors, bound = planted.encode(texts), [[*zip(it.split(), itertools.count())] for it in texts]

    def explained(fitted):
        return round(float(1 - (fitted - vectors).var() / vectors.var()), 3)

    def ours():
        table = finish(fit_table(bound, vectors))
        return lambda: explained(table.encode(bound))

    def peer():
        design = DictVectorizer().fit_transform([dict.fromkeys(its, 1) for its in bound])
        ridge = Ridge(1e-3, fit_intercept=False, solver="cholesky").fit(design, vectors)
        return lambda: explained(ridge.predict(design))

    return ours, peer


@section("The functions of a 15-node tree from {:,} examples", 40, "baseline, every labelling,")
def learning(size):
    from explorer.learning import composition
    from explorer.learning.exact import learn_functions
    from tests.benchmarks.learning import hidden_task

    task, _ = hidden_task(shape := composition.blank(families.tree(3)), size, 0, 0)
    tables = [np.array(table) for table in task.library.data().values()]

    def search(values, calls):
        if not calls:
            return (values[shape.outputs[0]] == task.y).all()
        arguments = tuple(values[each] for each in shape.nodes[calls[0]].arguments)
        return any(search({**values, calls[0]: it[arguments]}, calls[1:]) for it in tables)

    def ours():
        found = finish(learn_functions(task, shape, CAP))
        return (composition.predict(found.dag, task.library, task.x) == task.y).all()

    calls = [name for name in shape.order if name not in shape.sources]
    return ours, lambda: search(dict(zip(shape.sources, task.x.T, strict=True)), calls)


@section("An expression of three calls from {:,} examples", 25, "baseline, every expression,")
def structure(size):
    from explorer.learning import composition
    from explorer.learning.search import SearchSettings
    from explorer.learning.structure import learn_structure
    from tests.benchmarks.learning import hidden_task

    shape = composition.parse("?(x0,?(?(x1,x2),x3))", [f"x{it}" for it in range(4)])
    task, _ = hidden_task(shape, size, 0, 0)
    tables = [np.array(table) for table in task.library.data().values()]

    def values(calls):
        if not calls:
            yield from task.x.T
        for left in range(calls):
            for pair in itertools.product(values(left), values(calls - 1 - left)):
                yield from (table[pair] for table in tables)

    def peer():
        return next(n for n in itertools.count() if any((it == task.y).all() for it in values(n)))

    return lambda: finish(learn_structure(task, SearchSettings())).best.calls, peer


@section("Topographic similarity of {:,} messages", 100, "rapidfuzz and SciPy")
def topography(size):
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist
    from scipy.spatial.distance import pdist
    from scipy.stats import spearmanr

    from explorer.generalization.evaluation.results import MetricSettings
    from explorer.generalization.evaluation.topography import topographic

    random = np.random.default_rng(0)
    factors, shuffle = random.integers(1, 9, (size, 5)), random.permutation(size)
    messages = np.hstack([factors[:, :4], random.integers(1, 9, (size, 6))])

    def ours():
        found = finish(topographic(factors, messages, shuffle, MetricSettings()))
        return [round(it, 6) for it in (*found.scores.values(), *found.shuffled.values())]

    def peer():
        """Give our three measures, and each again on shuffled factors."""
        rows, found = messages.tolist(), []
        edits = cdist(rows, rows, scorer=Levenshtein.distance)[np.triu_indices(size, 1)]
        for meanings in (factors, factors[shuffle]):
            hamming = pdist(meanings, "hamming")
            cosine = pdist(meanings, "cosine").round(10)  # so that equal distances tie
            pairs = (hamming, edits), (hamming, edits / 10), (cosine, edits / 10)
            found += [round(float(spearmanr(*it).statistic), 6) for it in pairs]
        return found

    return in_cpu_time(ours), in_cpu_time(peer)


@section("Saving {:,} encodings of 768", 10_000, "safetensors, zipfile and fsync")
def saving(size):
    import safetensors.numpy

    from explorer.core.project import Section, read_project, write_project

    tensors = {"encodings": np.random.default_rng(0).random((size, 768), np.float32)}

    def peer():
        with Path("peer.zip").open("wb") as stream:
            with zipfile.ZipFile(stream, "w") as archive:
                archive.writestr("encodings", safetensors.numpy.save(tensors))
            os.fsync(stream.fileno())
        read = zipfile.Path("peer.zip", "encodings").read_bytes
        return lambda: zlib.crc32(safetensors.numpy.load(read())["encodings"])

    def ours():
        write_project(path := Path("ours.cexp"), {"it": Section({}, {"it": tensors})})
        return lambda: zlib.crc32(read_project(path)["it"].tensors["it"]["encodings"])

    return ours, peer


@section("Mutual information of {:,} × 10 codes", 100_000, "scikit-learn")
def metrics(size):
    from sklearn.metrics import mutual_info_score

    from explorer.generalization.evaluation.disentanglement import gap, mig_matrix

    random = np.random.default_rng(0)
    factors = random.integers(0, (3, 6, 40, 32, 32), (size, 5))
    codes = factors @ random.normal(size=(5, 10)) + random.normal(size=(size, 10))

    def peer():
        bins = [np.digitize(z, np.histogram(z, 20)[1][:-1]) for z in codes.T]
        shared = [[mutual_info_score(y, z) for y in factors.T] for z in bins]
        return round(gap(np.divide(shared, [mutual_info_score(y, y) for y in factors.T])), 6)

    return lambda: round(gap(finish(mig_matrix(codes, factors))), 6), peer


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in sys.argv[1:] or SECTIONS:
            if name == "lattice" and not shutil.which("gap"):
                print("The subgroup lattice is left out, since GAP is not installed.")
            else:
                compare(*SECTIONS[name])
