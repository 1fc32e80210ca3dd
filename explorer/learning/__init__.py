"""Learning compositions: function libraries, the machine, the learners, neural models on a DAG."""

from explorer.core.registry import Registry

_LIBRARIES = {
    "Latin squares": "builtin:latin_squares",
    "Boolean gates": "builtin:boolean_gates",
    "Lookup tables": "builtin:lookup_tables",
    "Figures": "figures:Figures",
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
