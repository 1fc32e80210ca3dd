"""Structure search: the expression with the least errors + λ × calls, from examples alone.

Expressions are enumerated by their number of calls, and those that agree on the examples are
merged. A perfect fit is much cheaper to look for than the best imperfect one, so the search looks
for a perfect fit one size ahead.
"""

from explorer.core.charts import ChartData, Series
from explorer.core.errors import InputError
from explorer.core.jobs import Job, anytime
from explorer.learning.library import Library
from explorer.learning.search import Searcher, SearchResult, SearchSettings
from explorer.learning.table_search import TableSearcher
from explorer.learning.task import CompositionTask
from explorer.learning.value_search import ValueSearcher


def searcher_for(task: CompositionTask, settings: SearchSettings) -> Searcher:
    if not len(task.y):
        raise InputError("there are no examples to learn from")
    if isinstance(task.library, Library):
        return TableSearcher(task, task.library, settings)
    return ValueSearcher(task, task.library, settings)


def learn_structure(task: CompositionTask, settings: SearchSettings) -> Job[SearchResult]:
    answers = searcher_for(task, settings).answers()
    return (yield from anytime(answers, settings.timeout, "Searching"))


def front_chart(search: SearchResult) -> ChartData:
    calls, errors = zip(*((each.calls, each.errors) for each in search.front), strict=True)
    front = Series(name="Fewest errors found", x=calls, y=errors)
    best = Series(name="Best", x=(search.best.calls,), y=(search.best.errors,), look="points")
    return ChartData(x_title="Calls", y_title="Errors", series=(front, best))
