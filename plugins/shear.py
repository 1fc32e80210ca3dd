"""Two shears, for drawings in Groups. Together they make every linear map of determinant 1."""

from explorer.api import Registry


def shear(x: int, y: int) -> tuple[int, int]:
    """Slide each row to the right by its height, wrapping around"""
    return x + y, y


def lift(x: int, y: int) -> tuple[int, int]:
    """Slide each column up by its distance to the right, wrapping around"""
    return x, y + x


def register(registry: Registry) -> None:
    registry.add_transformation("Shear", shear, symbol="k")
    registry.add_transformation("Lift", lift, symbol="u")
