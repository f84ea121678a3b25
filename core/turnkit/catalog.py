"""Everything that plugins offer, by name. A broken plugin spoils only the commands that need it."""

import hashlib
import re
import sys
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from turnkit import hookspecs
from turnkit.components.base import Component
from turnkit.errors import InputError, PluginError, unknown_name
from turnkit.files import PathLike, read_text

COMPONENT_HOOKS = {
    "feature source": "turnkit_feature_sources",
    "classifier": "turnkit_classifiers",
    "postprocessor": "turnkit_postprocessors",
}
_HOOKS = COMPONENT_HOOKS | {"recipe": "turnkit_recipes", "model": "turnkit_models", "data set": "turnkit_datasets"}
_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")


@dataclass(frozen=True)
class Entry:
    role: str
    name: str
    package: str
    item: Any
    """A component's class, or a file's path."""


class Catalog:
    def __init__(self) -> None:
        self._entries: dict[str, list[Entry]] = {}
        self._problems: list[str] = []
        self._files: dict[Path, str] = {}
        self._discovered = False
        self._lock = threading.RLock()

    def _discover(self) -> None:
        with self._lock:
            if self._discovered:
                return
            self._discovered = True
            for point in metadata.entry_points(group="turnkit"):
                package = point.dist.name if point.dist else point.module
                try:
                    self._entries.setdefault(package, []).extend(_offers(point.load(), package))
                except (Exception, SystemExit) as error:
                    self._problems.append(_failure(f"package {package}", error))

    def register(self, *components: type[Component], package: str = "this program") -> None:
        """Add components with no packaging, as from a notebook. Doing it again replaces them."""
        added = [_entry(component.role, component, package) for component in components]
        names = {(entry.role, entry.name) for entry in added}
        kept = [entry for entry in self._entries.get(package, []) if (entry.role, entry.name) not in names]
        self._entries[package] = kept + added

    def load_files(self, paths: Iterable[PathLike]) -> None:
        """Load plugins of one file each. Without hooks, such a file offers every component that it defines."""
        with self._lock:
            for path in (Path(path).resolve() for path in paths):
                source = read_text(path)
                if self._files.get(path) == source:
                    continue
                module = ModuleType(f"turnkit_file_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
                module.__file__ = str(path)
                sys.modules[module.__name__] = module
                try:
                    # Compiled afresh: cached bytecode would miss an edit made within the same second.
                    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
                    self._entries[str(path)] = _offers(module, str(path)) or _defined_in(module, str(path))
                except Exception as error:
                    raise PluginError(_failure(f"file {path}", error)) from error
                self._files[path] = source

    def entries(self, *roles: str) -> list[Entry]:
        self._discover()
        found = [entry for offers in self._entries.values() for entry in offers if entry.role in roles]
        return sorted(found, key=lambda entry: (roles.index(entry.role), entry.name, entry.package))

    def problems(self) -> list[str]:
        entries = self.entries(*_HOOKS)
        claims = [[other for other in entries if (other.role, other.name) == (e.role, e.name)] for e in entries]
        return self._problems + sorted({_conflict(rivals) for rivals in claims if len(rivals) > 1})

    def component(self, name: str) -> Entry:
        """A component of any role."""
        return self._find("component", name, self.entries(*COMPONENT_HOOKS))

    def get(self, role: str, name: str) -> Entry:
        return self._find(role, name, self.entries(role))

    def _find(self, role: str, name: str, entries: list[Entry]) -> Entry:
        claims = [entry for entry in entries if entry.name == name]
        if len(claims) > 1:
            raise PluginError(_conflict(claims))
        if not claims:
            raise PluginError(" ".join([unknown_name(role, name, {entry.name for entry in entries}), *self._problems]))
        return claims[0]

    def locate(self, role: str, name_or_path: PathLike) -> Path:
        """The file of a registered name, or else the path itself."""
        text, path = str(name_or_path), Path(name_or_path)
        is_name = isinstance(name_or_path, str) and any(entry.name == text for entry in self.entries(role))
        if is_name and (path.is_file() or (role == "data set" and path.is_dir())):
            raise InputError(
                f"{text} is both a named {role} and a path here. Write ./{text} for the path, or rename it."
            )
        if not is_name and path.exists():
            return path
        if not is_name and (path.suffix or len(path.parts) > 1 or not isinstance(name_or_path, str)):
            raise InputError(f"the {role} file {text} does not exist.")
        return self.get(role, text).item


def _failure(what: str, error: BaseException) -> str:
    cause = str(error) if isinstance(error, PluginError) else f"{type(error).__name__}: {error}"
    return f"The plugin {what} could not be loaded: {cause}"


def _conflict(claims: list[Entry]) -> str:
    packages = " and ".join(entry.package for entry in claims)
    return f"{packages} both claim the {claims[0].role} name {claims[0].name!r}. Remove one, or rename it."


def _entry(role: str, item: Any, package: str) -> Entry:
    if role not in COMPONENT_HOOKS:
        return Entry(role, Path(item).stem, package, Path(item))
    if not (isinstance(item, type) and issubclass(item, Component) and item.role == role):
        raise PluginError(f"{_HOOKS[role]} gave {item!r}, which is not the class of a {role}.")
    if not _NAME.fullmatch(item.name):
        raise PluginError(f"{item.__name__} needs a `name` of letters, digits and hyphens.")
    return Entry(role, item.name, package, item)


def _offers(module: object, package: str) -> list[Entry]:
    manager = pluggy.PluginManager("turnkit")
    manager.add_hookspecs(hookspecs)
    manager.register(module)
    for name, caller in vars(manager.hook).items():
        if not caller.has_spec():
            raise PluginError(unknown_name("hook", name, _HOOKS.values()))
        if hasattr(module, name) and not caller.get_hookimpls():
            raise PluginError(f"its hook {name} lacks the decorator @turnkit.hookimpl.")
    return [
        _entry(role, item, package)
        for role, hook in _HOOKS.items()
        for items in getattr(manager.hook, hook)()
        for item in items
    ]


def _defined_in(module: ModuleType, package: str) -> list[Entry]:
    classes = {item for item in vars(module).values() if isinstance(item, type) and issubclass(item, Component)}
    own = [item for item in classes if item.__module__ == module.__name__ and item.name]
    if not own:
        raise PluginError("it defines no named component and no hook.")
    return [_entry(item.role, item, package) for item in own]


catalog = Catalog()
