"""Constituent surgery inside a language model, on the state of every token.

template.py    Sentences with named slots, and the parts that they are split into; start here
layout.py      Which word and slot each token of a prompt belongs to
fit.py         Each token's state as a sum of bindings
reader.py      What a model makes of a prompt: its text, or for an encoder the nearest sentence
study.py       A model and a template together, and the patches that edit a prompt's states
ability.py     Whether the model can do the template's task at all
operation.py   One chain of edits, as the window shows it
table.py       Many held-out edits, against their controls
where.py       The causal map, by layer and token
by_layer.py    Swaps at one block at a time
thematic.py    Thematic role against word order, by layer
statements.py  The verdicts
document.py    What the workspace holds of all this, and the results that a project saves
"""
