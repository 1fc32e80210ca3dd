"""The one reader of users' tables, and their writer.

`rows` splits text into cells, and `cells` tells what one holds. `table` finds the header. `graphs`
and `samples` guess a role for each column, and `reader` lists the kinds of table, applies the
user's answers, and asks where a guess is in doubt.
"""

from explorer.core.tables.reader import Answers, Columns, UnclearError, read_table
from explorer.core.tables.rows import SUFFIXES, Row, read_rows, rows_as_text, split, write_rows
from explorer.core.tables.table import DataTable

__all__ = [
    "SUFFIXES",
    "Answers",
    "Columns",
    "DataTable",
    "Row",
    "UnclearError",
    "read_rows",
    "read_table",
    "rows_as_text",
    "split",
    "write_rows",
]
