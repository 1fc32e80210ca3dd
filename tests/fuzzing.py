"""Valid files of every kind that is read, and seeded ways to spoil them.

`FUZZ=100 pytest -k fuzz` runs the tests that use these a hundred times as long.
"""

import copy
import gzip
import io
import json
import os
import re
import traceback
import zipfile
from itertools import product

import numpy as np

from explorer.core.errors import ExplorerError
from explorer.core.project import Section

LENGTH = int(os.environ.get("FUZZ", 1))

_WORDS = [
    *"\"'\\()[]{}<>,;:=#%&?-.\n\t \0é²٣\u2028\ufeff",
    *("", "0", "-1", "1e999", "nan", "1.5", "9" * 30, "9" * 5000, "->", "--", '""', "\\ud800"),
    *("[" * 3000, "(" * 3000, "{" * 3000, "x" * 140_000, "null", "true", "&#0;", "&#55296;"),
]
_VALUES = [
    *(None, True, 0, 1, -1, 2, 7, 0.5, -0.0, 10**6, 2**31, 2**64, 10**400, 1e308, float("nan")),
    *(float("inf"), "", " ", "x", "0", "\n", "\0", "\ud800", "<b>x</b>", [], [[]], [0], [""], {}),
]


def spoilt_text(text, random):
    pieces = re.findall(r"\w+|\W", text)
    for _ in range(random.choice([1, 1, 2, 5])):
        at, other = (random.randrange(len(pieces) + 1) for _ in range(2))
        some = pieces[other : other + random.choice([1, 1, 4, 20])]
        word = [random.choice(_WORDS)]
        end, new = random.choice([(1, []), (9, []), (0, word), (1, word), (0, some), (1, some)])
        pieces[at : at + end if random.random() < 0.95 else None] = new
    return "".join(pieces)


def spoilt_bytes(raw, random):
    """Mostly near the ends, where the headers and directories are."""
    raw = bytearray(raw)
    for _ in range(random.choice([1, 1, 3])):
        reach = min(len(raw), random.choice([200, len(raw)]))
        raw[random.randrange(-reach, reach)] = random.choice([0, 1, 255, random.randrange(256)])
    return bytes(raw[: random.randrange(len(raw))] if random.random() < 0.1 else raw)


def spoilt_data(data, random):
    """JSON data with one value changed, dropped or repeated. Also returns what was done."""
    owner = root = [copy.deepcopy(data)]
    key, trail = 0, []
    while isinstance(inner := owner[key], list | dict) and inner:
        if trail and random.random() < 0.15:
            break
        owner, key = (
            inner,
            random.choice([*inner] if isinstance(inner, dict) else range(len(inner))),
        )
        trail.append(key)
    old, choices = owner[key], _VALUES
    if random.random() < 0.6:  # of the same type, which gets past the first checks
        choices = [it for it in _VALUES if isinstance(it, type(old))] or _VALUES
        if isinstance(old, list):
            choices = [old[1:], old[:1], old[::-1], old + old[-1:], []]
        elif type(old) in (int, float):
            choices = [*choices, old + 1, -old, old * 1000]
    owner[key] = new = copy.deepcopy(random.choice(choices))
    if trail and random.random() < 0.1:
        new = "nothing"
        del owner[key]
    return root[0], f"{trail} = {new!a:.60}"


def spoilt_arrays(arrays, random):
    name = random.choice([*arrays])
    array = np.atleast_1d(arrays[name])
    changes = {
        "empty": lambda: array[:0],
        "one row": lambda: array[:1],
        "a row less": lambda: array[1:],
        "a column less": lambda: array[..., 1:],
        "no column": lambda: array[..., :0],
        "flat": array.ravel,
        "deeper": lambda: array[..., None],
        "a scalar": lambda: np.array(array.flat[0]),
        "constant": lambda: np.zeros_like(array),
        "true": lambda: np.ones(array.shape, bool),
        "negative": lambda: np.full(array.shape, -1),
        "large": lambda: np.arange(array.size).reshape(array.shape) * 10**12,
        "vast": lambda: np.arange(array.size).reshape(array.shape) * 1e300,
        "half": lambda: np.full(array.shape, 0.5, np.float16),
        "not a number": lambda: np.full(array.shape, np.nan, np.float32),
    }
    how = random.choice([*changes, "missing"])
    rest = {key: value for key, value in arrays.items() if key != name}
    return rest | ({name: changes[how]()} if how in changes else {}), f"{name} is {how}"


def spoilt_section(section, random):
    if section.tensors and random.random() < 0.3:
        key = random.choice([*section.tensors])
        arrays, how = spoilt_arrays(section.tensors[key], random)
        return Section(section.data, {**section.tensors, key: arrays}), f"{key}: {how}"
    data, how = spoilt_data(json.loads(json.dumps(section.data)), random)
    return Section(data, section.tensors), how


def spoilt_file(name, raw, random):
    if name.endswith(".npz") and random.random() < 0.7:
        arrays, _ = spoilt_arrays(dict(np.load(io.BytesIO(raw))), random)
        return npz(**arrays) if random.random() < 0.6 else _spoilt_member(raw, random)
    if name.endswith(".json") and random.random() < 0.7:
        return json.dumps(spoilt_data(json.loads(raw), random)[0]).encode()
    if name in TEXTS and random.random() < 0.95:
        return spoilt_text(raw.decode(), random).encode()
    return spoilt_bytes(raw, random)


def _spoilt_member(raw, random):
    """With a checksum that fits, or the zip would be refused first."""
    with zipfile.ZipFile(io.BytesIO(raw)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        chosen = random.choice(old.namelist())
        for name in old.namelist():
            new.writestr(name, (spoilt_bytes if name == chosen else _same)(old.read(name), random))
    return out.getvalue()


def _same(raw, random):
    return raw


def fault_in(error):
    """What is wrong with an exception, unless it is a refusal of one readable line."""
    if not isinstance(error, ExplorerError):
        last = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in last if f"{os.sep}explorer{os.sep}" in frame.filename] or last
        return f"{type(error).__name__} at {ours[-1].filename}:{ours[-1].lineno}"
    text = str(error)
    if len(text.splitlines()) != 1 or len(text) > 1000 or re.search("[\0\ud800-\udfff]", text):
        return f"an unreadable refusal from {traceback.extract_tb(error.__traceback__)[-1].name}"
    return None


def npz(**arrays):
    np.savez_compressed(stream := io.BytesIO(), **arrays)
    return stream.getvalue()


_SEQUENCES = [" ".join(words) for words in product("abc", "def", "ghi")]
_GRID = np.array([*product(range(3), range(4))])
TEXTS = {
    "graph.json": """{"directed": true, "graph": {"name": "g"},
 "nodes": [{"id": "a", "label": "A", "size": 2.5, "x": 0, "y": 0}, {"id": 1, "x": 90, "y": 0},
  {"id": "c", "function": "f", "output": true, "cost": 3, "x": 40, "y": 80}],
 "edges": [{"source": "a", "target": "c", "argument": 1}, {"source": 1, "target": "c"}]}
""",
    "graph.gv": """digraph net {
  node [size=2]; // a comment
  subgraph cluster_0 { a [label="A\\nB", x=1, y=2]; b [label=<<b>x</b>>]; }
  {a b} -> c [argument=1];
  c -> "d e":p -> f; f [function="g", output=true];
}
""",
    "graph.graphml": """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="s" for="node" attr.name="size" attr.type="double"><default>2</default></key>
<key id="l" for="node" attr.name="label" attr.type="string"/>
<graph edgedefault="directed">
<node id="a"><data key="s">3.5</data></node><node id="b"><data key="l">B &amp; c</data></node>
<node id="c"/><edge source="a" target="c"/><edge source="b" target="c"/>
</graph></graphml>
""",
    "graph.gml": """graph [
  directed 1
  name "g"
  node [ id 0 label "a" size 2.5 ]
  node [ id 1 label "b" name "B &amp; c" graphics [ x 1 ] ]
  node [ id 2 label "c" output 1 ]
  edge [ source 0 target 2 argument 1 ]
  edge [ source 1 target 2 argument 0 ]
]
""",
    "graph.csv": 'source,target,weight\nrain,wet,1.5\nhose,wet,2\nwet,"slip, fall",3\nsun,,\n',
    "graph.edges": "# a comment\n1 2\n1 3\n2 4\n3 4\n",
    "graph.kthlist": "c a comment\n4\n1 : 0\n2 : 0\n3 : 1 2 0\n4 : 3 1 0\n",
    "graph.dimacs": "c a comment\np edge 4 3\ne 1 3\ne 2 3\ne 3 4\n",
    "group.json": """{"degree": 4, "subgroups": [["(1,2)(3,4)"], [[2, 3, 0, 1]]],
 "generators": ["(1,2)(3,4)", "(1 3)(2 4)"], "phi": [[0, "a"], [1, "a"], [0, "b"], [1, "b"]]}
""",
    "task.json": """{"library": {"and": [[0, 0], [0, 1]], "or": [[0, 1], [1, 1]], "not": [1, 0]},
 "examples": [{"x": [0, 1, 1], "y": 1}, {"x": [1, 1, 0], "y": 1}, {"x": [1, 0, 0], "y": 0}],
 "queries": [[0, 0, 1]], "structure": "?(and(x0,x1),x2)"}
""",
    "examples.csv": "x0,x1,y\n0,1,1\n1,1,0\n1,0,1\n",
    "library.csv": "name,a,b,value\nf,0,0,1\nf,0,1,0\nf,1,0,0\nf,1,1,1\n",
    "encodings.csv": "sequence,roles,d0,d1\n"
    + "".join(f"{it},s v o,{n / 8},{n * n % 7 - 2.5}\n" for n, it in enumerate(_SEQUENCES)),
    "pairs.tsv": "input\toutput\n" + "".join(f"{it}\t{it[::-1]}\n" for it in _SEQUENCES),
    "pairs.txt": "".join(f"IN: {it} OUT: {it.upper()}\n" for it in _SEQUENCES),
    "sentences.txt": "".join(f"[the [{it}]]\n" for it in _SEQUENCES),
    "images.csv": "file,shape,size,turn: cyclic\n"
    + "".join(f"p{n % 2}.png,{'ab'[n % 2]},{n // 2 + 0.5},{n % 3}\n" for n in range(6)),
}
ARRAYS = {
    "pairs.txt.gz": gzip.compress(TEXTS["pairs.txt"].encode(), mtime=0),
    "encodings.npz": npz(
        sequences=_SEQUENCES, roles=["s v o"] * 27, encodings=np.sin(np.arange(81)).reshape(27, 3)
    ),
    "codes.npz": npz(
        factors=_GRID,
        codes=np.sin(_GRID),
        messages=_GRID + 1,
        factor_names=["a", "b"],
        factor_kinds=["cyclic", "ordered"],
    ),
    "sprites.npz": npz(
        imgs=np.eye(12, 64, dtype=np.uint8).reshape(12, 8, 8), latents_classes=np.tile(_GRID, 3)
    ),
}
