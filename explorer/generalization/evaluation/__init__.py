"""Judging codes, whatever made them: jobs on plain arrays.

`readouts.read_out` fits heads and `metrics.measure` scores disentanglement. Their settings and
results are in `results`, which imports neither scipy nor scikit-learn.
"""
