"""Write the API's keywords from the settings classes: `python -m tests.keywords`.

Type checkers and editors read only source, so the keywords are written out. A test fails when they
are out of date. For a new function, add a line to `SETTINGS` and run this.
"""

import subprocess
import sys
import textwrap
from pathlib import Path

from explorer.generalization.evaluation.results import CodesSettings
from explorer.generalization.flags import RunFlags, SweepFlags
from explorer.generalization.probe.results import ProbeSettings
from explorer.generalization.sweep import SweepSettings
from explorer.graphs.influence import InfluenceSettings
from explorer.graphs.pebbling.game import PebbleSettings
from explorer.graphs.settings import AttentionSettings
from explorer.groups.analysis import GroupSettings
from explorer.groups.encoder import EncoderSettings
from explorer.groups.vision.study import EquivarianceSettings
from explorer.learning.growth import GrowthSettings
from explorer.learning.settings import ParseSettings, SensitivitySettings, SystematicitySettings
from explorer.learning.solve import ComposeSettings
from explorer.learning.trials import ComparisonSettings, ExampleSettings
from explorer.roles.settings import (
    FitSettings,
    NetworkSettings,
    PatchSettings,
    RoleSettings,
    SurgerySweepSettings,
)

FILE = Path(__file__).parents[1] / "explorer" / "api" / "_keywords.py"

# Where a function has several classes, each is listed with the case in which it applies.
SETTINGS = {
    "Pebble": PebbleSettings,
    "Influence": InfluenceSettings,
    "Token": AttentionSettings,
    "Group": GroupSettings,
    "Encoder": EncoderSettings,
    "Equivariance": EquivarianceSettings,
    "Compose": ComposeSettings,
    "Growth": GrowthSettings,
    "Experiment": {
        ExampleSettings: "learners",
        ComparisonSettings: "learners",
        SensitivitySettings: "sensitivity",
        ParseSettings: "parse",
        SystematicitySettings: "systematicity",
    },
    "Codes": CodesSettings,
    "Run": RunFlags,
    "Probe": ProbeSettings,
    "Sweep": SweepFlags,
    "Network": NetworkSettings,
    "Role": RoleSettings,
    "Fit": FitSettings,
    "Patch": PatchSettings,
    "SurgerySweep": SurgerySweepSettings,
}
LISTS = {CodesSettings: ["labels"], RunFlags: ["labels"], ProbeSettings: ["labels"]}
LISTS[SweepFlags] = ["labels", *SweepSettings.model_fields]
"""The fields for which a script may give a list."""

HEAD = '''"""Each function's keywords. `python -m tests.keywords` writes this file: do not edit it.

A field's annotation holds its default, or ... where that depends on another argument.
"""

from collections.abc import Iterable
from typing import Annotated, Literal, TypedDict
'''


def field(name, uses):
    kind, first, _ = uses[0]
    annotation = f"Literal{list(first.choices)}" if first.choices else first.kind.__name__
    if name in LISTS.get(kind, ()):
        annotation = "str | float | Iterable[str | float]"
    default = (
        repr(first.default) if all(it.default == first.default for _, it, _ in uses) else "..."
    )
    cases = {}
    for _, it, case in uses:
        assert it.help, f"{kind.__name__}.{name} has no description"
        cases.setdefault(f"{it.help} Default: {it.default!r}.", []).append(case)
    texts = [f"For {', '.join(its)}: {text}" if its[0] else text for text, its in cases.items()]
    lines = "\n    ".join(line for text in texts for line in textwrap.wrap(text, 90))
    end = "\n    " * ("\n" in lines)
    return f'    {name}: Annotated[{annotation}, {default}]\n    """{lines}{end}"""\n'


def source():
    text = HEAD
    for title, kinds in SETTINGS.items():
        uses = {}
        for kind, case in (kinds if isinstance(kinds, dict) else {kinds: ""}).items():
            for option in kind.options():
                uses.setdefault(option.name, []).append((kind, option, case))
        text += f"\n\nclass {title}Keywords(TypedDict, total=False):\n"
        text += "".join(field(name, its) for name, its in uses.items())
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(FILE)]
    return subprocess.check_output(command, input=text, encoding="utf-8")


if __name__ == "__main__":
    FILE.write_text(source(), encoding="utf-8")
