"""Computation graphs: the memory that they need, and how much each input sways the outputs.

Influence follows the talk "How compositional is a model?" by Ram, Klinger and Gray, whose paper is
https://arxiv.org/abs/2405.02350. Pebbling is the model of memory in "Learning to compose" by
Medabalimi. The graph itself is `core.dag.Dag`.

pebbling/             The pebble game, its solvers, and planning within a memory budget
influence.py          The locus of influence: each source's δ and β
architectures.py      δ and β of six sequence architectures, against length
families.py           Graphs made from a few numbers; family.py builds a registered one
tokens.py             The influence of a text's tokens, by attention and by the gradient
model_graph.py        The graph of the user's model, its memory plan and the plan's measurement
settings.py           The settings of those two; measurements.py has what they measure
training/             Running a plan as a training step
formats/              Graph files
expression.py         A graph as text
edits.py              The editor's changes to a drawing; clipboard.py copies and pastes
folding.py            Changes to its groups; outline.py says what is seen of them
placing.py            Where the nodes go, by layout.py or nested_layout.py; routing.py bends edges
trees.py              A drawing as a tree over a sequence, and back
document.py           The workspace's document, and its section of a project
statements.py         The verdicts, in plain sentences
charts.py             Results as charts
records.py            Results as plain data, for commands and scripts
"""

from explorer.core.registry import Registry, add_reader

_FAMILIES = {
    "Path": "path",
    "Tree": "tree",
    "Pyramid": "pyramid",
    "Grid": "grid",
    "Butterfly": "butterfly",
    "Backpropagation": "backpropagation",
    "Random": "random_dag",
    "Parse example": "first_example",
    "Shared example": "second_example",
    "Unidirectional": "unidirectional",
    "Bidirectional": "bidirectional",
    "Balanced tree": "balanced_tree",
    "Convolution": "convolution",
    "Fully connected": "fully_connected",
    "Top-K attention": "attention",
}
_FORMATS = (
    ("Node-link JSON", ".json", "node_link:read", "node_link:write"),
    ("DOT", ".gv .dot", "dot:read", "dot:write"),
    ("GraphML", ".graphml", "graphml:read", "graphml:write"),
    ("GML", ".gml", "gml:read", "gml:write"),
    ("Edge list", ".csv .tsv .txt .edges .edgelist", "edge_list:read", "edge_list:write"),
    ("Edge list, packed", ".csv.gz .tsv.gz .txt.gz", "edge_list:read", None),
    ("Mermaid flowchart", ".mmd .mermaid", "edge_list:read", None),
    ("kthlist", ".kthlist .kth", "numbered_lists:read_kthlist", None),
    ("DIMACS", ".dimacs", "numbered_lists:read_dimacs", None),
)


def register(registry: Registry) -> None:
    for name, function in _FAMILIES.items():
        registry.add_graph_family(name, f"{__name__}.families:{function}")
    for name, suffixes, read, write in _FORMATS:
        add_reader(
            registry,
            name,
            workspace="graphs",
            suffixes=suffixes.split(),
            read=f"{__name__}.formats.{read}",
            write=write and f"{__name__}.formats.{write}",
            kinds=("edges", "matrix") if read == "edge_list:read" else (),
            keywords=('"nodes"', '"edges"', '"links"'),
        )
    registry.add_file_format(
        "ONNX", workspace="graphs", suffixes=[".onnx"], read="explorer.models.onnx_graph:read"
    )
