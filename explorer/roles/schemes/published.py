"""Substitution accuracy as the papers report it, for their own networks."""

_DIGIT_SCHEMES = ("ltr", "rtl", "bi", "wickel", "tree", "bow")
_DIGITS = {  # McCoy, Linzen, Dunbar and Smolensky (2019)
    "copy": (0.87, 0.11, 0.99, 0.28, 0.25, 0.00),
    "reverse": (0.06, 0.99, 1.00, 0.18, 0.20, 0.00),
    "sort": (0.90, 0.90, 0.92, 0.88, 0.89, 0.89),
    "interleave": (0.27, 0.18, 0.99, 0.63, 0.36, 0.00),
}

PUBLISHED = {
    # Soulos, McCoy, Linzen and Smolensky (2020). Their figure for ROLE is the continuous one.
    "scan": {"learned": 0.948, "ltr": 0.067, "rtl": 0.07, "bi": 0.107, "tree": 0.043, "bow": 0.045},
    **{task: dict(zip(_DIGIT_SCHEMES, row, strict=True)) for task, row in _DIGITS.items()},
}
