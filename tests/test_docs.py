"""The manual against the product. Its commands run in .ci/installed."""

import re
import runpy
import tomllib

import pytest

import turnkit
from helpers import ROOT
from turnkit import hookspecs
from turnkit.catalog import catalog
from turnkit.writers.formats import FORMATS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_reference_has_every_built_in_component():
    assert text("docs/components.md") == runpy.run_path(ROOT / "docs/make_components.py")["page"]()


def test_every_hook_format_and_recipe_is_described():
    recipes = [entry.name for entry in catalog.entries("recipe") if entry.package == "turnkit"]
    hooks = [name for name in vars(hookspecs) if name.startswith("turnkit_")]
    for page, names in (("hooks", hooks), ("formats", FORMATS), ("recipes", recipes)):
        assert [name for name in names if f"`{name}`" not in text(f"docs/{page}.md")] == []
    assert [name for name in recipes if f"| {name} |" not in text("docs/benchmark.md")] == [
        "esm-small-distilled",
        "fast-distilled",
    ]
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text("README.md")] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_recipes_are_valid(page):
    for target, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", text(page)):
        path = page.parent / target if target else page
        assert path.exists()
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in re.findall("#+ (.+)", text(path))
        ]
    for block in re.findall(r"```toml\n(.*?)```", text(page), re.DOTALL):
        assert turnkit.load_recipe(tomllib.loads(block)).turn


@pytest.mark.parametrize("name", ["fast", "esm-small", "best", "debt", "klr", "klr-tuned"])
def test_the_readme_states_each_models_own_figure(name):
    (row,) = [line for line in text("README.md").split("\n") if line.startswith(f"| `{name}`")]
    assert f"| {turnkit.load_model(name).card.accuracy.turn_mcc:.3f} " in row
