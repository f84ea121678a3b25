"""A new plugin package, from the templates in `scaffolds/`."""

import re
from pathlib import Path
from string import Template

from turnkit.catalog import COMPONENT_HOOKS, catalog
from turnkit.errors import InputError

_TEMPLATES = Path(__file__).parent / "scaffolds"


def write_package(name: str, kind: str, folder: Path | None = None) -> Path:
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name) or len(name) > 40:
        raise InputError(
            f"{name!r} cannot name a plugin. Use up to 40 lower-case letters, digits and hyphens, a letter first."
        )
    taken = {entry.name for entry in catalog.entries(*COMPONENT_HOOKS, "recipe")}
    if name in taken | {"plugins", "registry", "baseline"}:
        raise InputError(f"the name {name} is taken. Choose another.")
    folder = folder or Path(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already. Choose another name, or another folder with -o.")
    identifier = name.replace("-", "_")
    module = f"turnkit_{identifier}"
    values = {
        "name": name,
        "module": module,
        "function": f"{identifier}_values",
        "Class": identifier.title().replace("_", "") + "Plugin",
    }
    files = {
        "pyproject.toml": "pyproject.toml.in",
        "README.md": "README.md.in",
        f"tests/test_{identifier}.py": "test.py.in",
        f"{module}/__init__.py": f"{kind}.py.in",
        f"{module}/{name}.toml": f"{kind}.toml.in",
    }
    for target, template in files.items():
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        text = Template((_TEMPLATES / template).read_text(encoding="utf-8")).substitute(values)
        (folder / target).write_text(text, encoding="utf-8")
    return folder
