"""Filling the registry: the built-in parts and the plugins each offer `register(registry)`."""

import contextlib
import importlib
import importlib.metadata
import importlib.util
import inspect
import os
import pkgutil
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from types import ModuleType

from explorer.core.atomic import write_text
from explorer.core.errors import ExplorerError, explain
from explorer.core.folders import data_folder, settings_folder
from explorer.core.registry import Registry
from explorer.core.reserved import RESERVED
from explorer.core.text import decode

API_VERSION = 1
ENTRY_POINT_GROUP = "compositionality_explorer.plugins"
FOLDER_VARIABLE = "COMPOSITIONALITY_EXPLORER_PLUGINS"
# In the environment, so that worker processes inherit it.
DISABLE_VARIABLE = "COMPOSITIONALITY_EXPLORER_NO_PLUGINS"

_SUBJECTS = ("graphs", "groups", "roles", "learning", "generalization")
_PREFIX = "explorer_plugin_"  # keeps a plugin called `json` or `tree` from shadowing a library


@dataclass(frozen=True)
class Plugin:
    name: str
    source: str
    enabled: bool = True
    error: str | None = None
    summary: str = ""
    adds: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The names of its contributions, by kind."""

    @property
    def loaded(self) -> bool:
        return self.enabled and self.error is None

    @property
    def contributions(self) -> str:
        return "; ".join(f"{kind} {', '.join(names)}" for kind, names in self.adds.items())


def registry() -> Registry:
    """This process's registry."""
    return _loaded()[0]


def plugins() -> list[Plugin]:
    """Every plugin that was found, loaded or not."""
    return _loaded()[1]


def user_folder() -> Path:
    return data_folder() / "plugins"


def disabled() -> set[str]:
    try:
        return set(decode(_disabled_file().read_bytes()).splitlines())
    except (OSError, ExplorerError):
        return set()


def set_disabled(names: Collection[str]) -> None:
    """Disable these plugins from the next `reload` or start, in the window and in commands."""
    settings_folder().mkdir(parents=True, exist_ok=True)
    write_text(_disabled_file(), "".join(f"{name}\n" for name in sorted(names)))


def _disabled_file() -> Path:
    return settings_folder() / "disabled-plugins.txt"


def reload() -> None:
    """Forget the registry, so that its next use finds the plugins afresh."""
    for name in [name for name in sys.modules if name.startswith(_PREFIX)]:
        del sys.modules[name]
    importlib.invalidate_caches()
    _loaded.cache_clear()


def load() -> tuple[Registry, list[Plugin]]:
    """Fill a new registry. A plugin that fails in any way adds nothing, and harms no other."""
    filled = Registry()
    for package in ("explorer.models", "explorer.ui.model"):
        importlib.import_module(package).register(filled)
    for subject in _SUBJECTS:
        for package in ("explorer", "explorer.ui"):
            importlib.import_module(f"{package}.{subject}").register(filled)
    found: list[Plugin] = []
    off = disabled()
    bundled, own = [], []
    if not os.environ.get(DISABLE_VARIABLE):
        own = list(_installed())
        taken = {plugin.name for plugin, _ in own} - RESERVED["plugin"]
        bundled = [each for each in _bundled() if each[0].name not in taken]

    def add(plugin: Plugin, import_it: Callable[[], ModuleType]) -> None:
        if twin := next((each for each in found if each.name == plugin.name), None):
            found.append(replace(plugin, error=f"its name is taken by another ({twin.source})"))
        elif plugin.name in off:
            found.append(replace(plugin, enabled=False))
        else:
            found.append(_try(plugin, filled, import_it))

    for each in bundled:
        add(*each)
    filled._mark_built_in()
    for each in own:
        add(*each)
    return filled, found


_loaded = cache(load)


def _try(plugin: Plugin, filled: Registry, import_it: Callable[[], ModuleType]) -> Plugin:
    try:
        # Standard output belongs to a command's JSON.
        with filled._all_or_nothing() as added, contextlib.redirect_stdout(sys.stderr):
            module = import_it()
            wanted = getattr(module, "API_VERSION", API_VERSION)
            if wanted != API_VERSION:
                raise ExplorerError(f"it needs API version {wanted}, and this is {API_VERSION}")
            if not hasattr(module, "register"):
                raise ExplorerError("it has no register(registry) function")
            module.register(filled)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        return replace(plugin, error=_describe(error))
    return replace(plugin, summary=(inspect.getdoc(module) or "").partition("\n")[0], adds=added)


def _describe(error: BaseException) -> str:
    """Put an error into words, with the last line of the plugin that ran."""
    text, place, trace = explain(error).removeprefix("Unexpected "), "", error.__traceback__
    while trace:
        if trace.tb_frame.f_globals.get("__name__", "").startswith(_PREFIX):
            place = f" ({Path(trace.tb_frame.f_code.co_filename).name}, line {trace.tb_lineno})"
        trace = trace.tb_next
    return text + place


def _bundled() -> Iterator[tuple[Plugin, Callable[[], ModuleType]]]:
    for bundled in pkgutil.iter_modules(importlib.import_module("explorer.plugins").__path__):
        name = f"explorer.plugins.{bundled.name}"
        yield Plugin(bundled.name, "bundled"), partial(importlib.import_module, name)


def _installed() -> Iterator[tuple[Plugin, Callable[[], ModuleType]]]:
    for point in importlib.metadata.entry_points(group=ENTRY_POINT_GROUP):
        source = f"package {point.dist.name if point.dist else point.module}"
        yield Plugin(point.name, source), partial(importlib.import_module, point.module)
    folders = filter(None, (str(user_folder()), os.environ.get(FOLDER_VARIABLE)))
    for folder in dict.fromkeys(map(os.path.realpath, folders)):
        for module in pkgutil.iter_modules([folder]):
            path = Path(
                folder, f"{module.name}/__init__.py" if module.ispkg else f"{module.name}.py"
            )
            yield Plugin(module.name, str(path)), partial(_import_file, module.name, path)


def _import_file(name: str, path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(_PREFIX + name, path)
    if spec is None or spec.loader is None:
        raise ExplorerError(f"{path} cannot be imported")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
