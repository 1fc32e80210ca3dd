"""Tensor product representations: finding role bindings in encodings, and editing them."""

from explorer.core.registry import Registry

_TASKS = {
    "scan": "scan:task",
    "scan-length": "scan:length_task",
    "scan-add-jump": "scan:add_jump_task",
    "scan-add-turn-left": "scan:add_turn_left_task",
    "scan-around-right": "scan:around_right_task",
    "copy": "digits:copy_task",
    "reverse": "digits:reverse_task",
    "sort": "digits:sort_task",
    "interleave": "digits:interleave_task",
}


def register(registry: Registry) -> None:
    for name, function in _TASKS.items():
        registry.add_task(name, f"{__name__}.tasks.{function}")
    for name in ("ltr", "rtl", "bi", "wickel", "tree", "bow", "clause"):
        registry.add_role_scheme(name, f"{__name__}.schemes.fixed:{name}")
    registry.add_file_format(
        "Encodings, pairs or sentences",
        workspace="roles",
        suffixes=[".npz", ".npy", ".csv", ".tsv", ".txt", ".txt.gz"],
        read=f"{__name__}.own.files:read",
        keywords=[
            *("sequences.npy", "encodings.npy", "IN: ", " OUT: "),
            *(heading + mark for heading in ("sequence", "sentence") for mark in ",;\t"),
        ],
    )
