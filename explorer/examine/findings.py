"""What an examination found, and what it did not ask."""

from typing import Any

from pydantic import Field

from explorer.core.charts import ChartData
from explorer.core.settings import Record
from explorer.core.statement import Statement


class Finding(Record):
    question: str
    statements: tuple[Statement, ...]
    """The verdict, and then what qualifies it."""
    chart: ChartData
    workspace: str
    page: str
    """Where the question is studied in full."""
    settings: dict[str, int | str] = Field(default_factory=dict)
    """Those that differed from the page's defaults."""
    result: Any = Field(default=None, exclude=True)
    """What that page would find with them. It is not saved, and then the page asks again."""

    def record(self) -> dict[str, Any]:
        verdict, *others = self.statements
        return {
            "question": self.question,
            "verdict": verdict.text,
            "holds": verdict.holds,
            "control": verdict.control,
            "samples": verdict.samples,
            "remarks": [it.full_text for it in others],
        }


class Skipped(Record):
    question: str
    why: str


class Examination(Record):
    model: str
    findings: tuple[Finding, ...] = ()
    skipped: tuple[Skipped, ...] = ()

    def record(self) -> dict[str, Any]:
        """What `examine --json` prints."""
        return {
            "model": self.model,
            "findings": [it.record() for it in self.findings],
            "skipped": [it.model_dump() for it in self.skipped],
        }
