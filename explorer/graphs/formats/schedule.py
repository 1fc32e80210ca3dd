"""A schedule as a file."""

import json
from pathlib import Path

from explorer.core.atomic import write_text
from explorer.core.dag import Dag
from explorer.core.errors import InputError
from explorer.core.tables import write_rows
from explorer.graphs.formats.attributes import whole
from explorer.graphs.pebbling.game import PebbleSettings
from explorer.graphs.pebbling.schedule import Schedule


def write_schedule(path: Path, dag: Dag, rules: PebbleSettings, schedule: Schedule) -> None:
    """Write JSON with the rules, totals and moves, or CSV with a row for each move."""
    pebbles = schedule.in_use().astype(int).tolist()
    memory = list(map(whole, schedule.memory_in_use(dag).tolist()))
    if path.suffix.lower() == ".json":
        record = {
            **rules.model_dump(exclude={"timeout"}),
            "pebbles": schedule.pebbles,
            "placements": schedule.placements,
            "peak_memory": max(memory),
            "cost": sum(dag.nodes[schedule.ids[node]].cost for node in schedule.order),
            "moves": list(schedule),
        }
        write_text(path, json.dumps(record, ensure_ascii=False) + "\n")
    elif path.suffix.lower() == ".csv":
        rows = [
            (step, move[0], move[1] if move[0] == "slide" else "", move[-1], *totals)
            for step, (move, *totals) in enumerate(
                zip(schedule, pebbles[1:], memory[1:], strict=True), 1
            )
        ]
        write_rows(path, [("step", "move", "from", "node", "pebbles", "memory"), *rows])
    else:
        raise InputError(f"{path}: a schedule is saved as .json or .csv")
