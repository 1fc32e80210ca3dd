"""The one form that every verdict takes, in the window, on the command line and in a script."""

from typing import NamedTuple


class Statement(NamedTuple):
    """A verdict in plain words, with what it rests on."""

    holds: bool | None
    """None if it is undecided, or neither good nor bad."""
    headline: str
    sentence: str
    witness: str = ""
    """Names the evidence that a click on the verdict shows, such as a condition or a layer."""
    samples: int | None = None
    """How many items were measured. None for an exact result."""
    control: str = ""
    """A sentence that says what the same measurement gives where the property is absent."""

    @property
    def basis(self) -> str:
        """The control and the sample size in words, as far as it has them."""
        size = "" if self.samples is None else f"n = {self.samples:,}."
        return f"{self.control} {size}".strip()

    @property
    def text(self) -> str:
        return f"{self.headline}. {self.sentence}"

    @property
    def full_text(self) -> str:
        """The verdict followed by its control and its sample size."""
        return f"{self.text} {self.basis}".strip()
