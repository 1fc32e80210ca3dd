"""An expression as a tree, which is how the searches hand their answers over."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from explorer.graphs.expression import quoted


class Term(NamedTuple):
    node: str
    """A leaf's name, or for a call the node of a known structure at which it stands."""
    function: str = ""
    arguments: tuple["Term", ...] = ()

    @property
    def calls(self) -> int:
        return sum(bool(part.function) for part in self.parts())

    def parts(self) -> Iterator["Term"]:
        """Yield this term and all those within it, from left to right."""
        yield self
        for argument in self.arguments:
            yield from argument.parts()

    def leaves(self) -> list[str]:
        return list(dict.fromkeys(part.node for part in self.parts() if not part.function))

    def value(self, apply: Callable[[str, list[Any]], Any], leaves: Mapping[str, Any]) -> Any:
        if not self.function:
            return leaves[self.node]
        return apply(self.function, [each.value(apply, leaves) for each in self.arguments])

    def text(self) -> str:
        if not self.function:
            return quoted(self.node)
        return f"{quoted(self.function)}({','.join(each.text() for each in self.arguments)})"


def call(function: str, arguments: list[Term]) -> Term:
    return Term("", function, tuple(arguments))


def ways_to_share(calls: int, arity: int) -> Iterator[tuple[int, ...]]:
    """Yield each way to share the calls among so many arguments."""
    for first in range(calls, -1, -1) if arity > 1 else [calls]:
        rests = ways_to_share(calls - first, arity - 1) if arity > 1 else [()]
        yield from ((first, *rest) for rest in rests)
