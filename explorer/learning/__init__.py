"""Learning a task as a composition of known functions.

The machine and the problem are those of "Learning to compose" by Venkatesh Medabalimi. The neural
models follow Ram, Klinger and Gray: https://arxiv.org/abs/2405.02350

solve.py              A whole task at once; start here
task.py               Examples and queries; task_file.py and examples_file.py read them
values.py             What a function may take and give; figures.py adds figures
library.py            Known functions as tables, which tables_file.py reads
function_library.py   Known functions in Python, from a library_file.py and under a watchdog.py
builtin.py            The libraries that ship, with those in libraries/
composition.py        A DAG whose nodes name those functions; terms.py has it as a tree
machine.py            The register machine that evaluates one along a pebbling
exact.py              Finding the functions of a known structure, among its labellings.py
gradient.py           The same by gradient descent, with a controller.py; baseline.py has neither
comparison.py         Those three learners compared, on trials.py
structure.py          Finding the structure too, by one of two kinds of search.py:
table_search.py       for tables, by meet_in_the_middle.py over rows.py
value_search.py       for any values, bottom_up.py, with evaluators.py
puzzle.py             The rules that rows of figures leave, and what to ask next
growth.py             A library that grows by the fragments.py that solutions share
python_export.py      A composition as a Python file
dag_model.py          A neural model on a DAG, over sequences.py; fitting.py trains it
experiments.py        sensitivity.py, parse_gap.py and systematicity.py, with their settings.py
document.py           The workspace's document, and with saving.py its section of a project
statements.py         The verdicts, in plain sentences, with chance.py for lucky fits
records.py            What an experiment measured
"""

from explorer.core.registry import Registry, add_reader

_LIBRARIES = {
    "Latin squares": "builtin:latin_squares",
    "Boolean gates": "builtin:boolean_gates",
    "Lookup tables": "builtin:lookup_tables",
    "Figures": "builtin:figures",
    "Arithmetic": "builtin:arithmetic",
    "Strings": "builtin:strings",
}


def register(registry: Registry) -> None:
    for name, build in _LIBRARIES.items():
        registry.add_function_library(name, f"{__name__}.{build}")
    registry.add_file_format(
        "Composition task",
        workspace="learning",
        suffixes=[".json"],
        read=f"{__name__}.task_file:read",
        write=f"{__name__}.task_file:write",
        keywords=('"library"', '"examples"', '"queries"', '"structure"'),
    )
    add_reader(
        registry,
        "Table of examples",
        workspace="learning",
        suffixes=[".csv", ".tsv", ".txt"],
        read=f"{__name__}.examples_file:read",
        kinds=["examples"],
    )
