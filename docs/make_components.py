"""Write docs/components.md from the built-in components' own descriptions."""

import json
from pathlib import Path

from turnkit.catalog import COMPONENT_HOOKS, catalog
from turnkit.recipes.describe import describe_component

PAGE = Path(__file__).with_name("components.md")
INTRODUCTION = """# Built-in components

`turnkit plugins NAME` shows the same for any installed component. `python docs/make_components.py` writes this page.
"""


def page() -> str:
    parts = [INTRODUCTION]
    for role in COMPONENT_HOOKS:
        parts.append(f"## {role.capitalize()}s\n")
        for own in (describe_component(entry) for entry in catalog.entries(role) if entry.package == "turnkit"):
            parts.append(f"### `{own['name']}`\n\n{own['description']}\n")
            if role == "feature source":
                parts.append(f"Needs {'; '.join(own['needs'])}. Gives {own['gives']}.\n")
            rows = [
                f"| `{name}` | {option['type']} | "
                + ("required" if option["required"] else f"`{json.dumps(option['default'])}`".replace("`null`", "none"))
                + f" | {option['description']} |\n"
                for name, option in own["options"].items()
            ]
            if rows:
                parts.append("| Option | Type | Default | What |\n|---|---|---|---|\n" + "".join(rows))
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
