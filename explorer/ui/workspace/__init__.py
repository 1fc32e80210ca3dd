"""The base classes of every workspace.

base.py       `Workspace`: its menus, its jobs and its part of the project
columns.py    Its three columns, which fit any font and screen
paged.py      `PagedWorkspace`: one document, and a tab for each page
page.py       `Page`: one view of the document
inputs.py     `InputPanel`: one panel of the left column
context.py    `Context`: all that a page gets from its workspace
results.py    Each result with the inputs that it was computed from
jobs.py       A workspace's background jobs, by key
exporting.py  The export menu
models.py     The project's open models, with the selected model and layer
model_choice.py  The lists with which any workspace shows and changes that selection
model_pages.py   What the pages that work on an open model share
host.py       `Host`: what the shell lends a workspace
"""
