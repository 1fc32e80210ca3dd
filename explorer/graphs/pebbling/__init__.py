"""Black pebbling: how few values must be held at once to evaluate a DAG.

`game` judges moves. The solvers work on `numbered` graphs and find only an order of placements,
from which `schedule` derives the slides and removals. `solve` and `memory` hold the jobs.
"""
