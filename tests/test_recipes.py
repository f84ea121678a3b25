import json
import tomllib

import jsonschema
import pytest

import turnkit
from helpers import as_windows_saves
from turnkit.catalog import catalog
from turnkit.recipes.describe import describe_recipe, recipe_schema

NAMED = [entry for entry in catalog.entries("recipe") if entry.package == "turnkit"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"turn.use": "smv"}, "Did you mean 'svm'"),
        ({"turn.gama": 1}, "Did you mean 'gamma'"),
        ({"turn.C": -1}, "turn.C: Input should be greater than 0"),
        ({"windows.scaled": 8}, "odd number"),
        ({"windows.scald": 9}, "Did you mean 'scaled'"),
        ({"window": {}}, "Did you mean 'windows'"),
        ({"tracks.scaled.from": "scaled"}, "a cycle"),
        ({"tracks.disspred.from": []}, "reads tracks of the kinds: profile"),
        ({"tracks.pssm": {"use": "one-hot"}}, "needs a profile track; pssm is features"),
        ({"tracks.disspred.classifier.use": "klr"}, "Did you mean 'fs-klr'"),
        ({"tracks.local.keep": ["helix"]}, "no column is named 'helix'"),
        ({"types.use": "svm"}, "not a type head"),
        ({"windows": {}}, "at least one track"),
        ({"postprocess.9.value": 1}, "no such place"),
        ({"tracks.pssm.command": "rm"}, "no option of pssm is named 'command'"),
        ({"turn": {"use": "sklearn", "estimator": "RandomForest"}}, "RandomForestClassifier"),
        ({"turn": {"use": "sklearn", "params": {"C": -1}}}, "'C' parameter"),
    ],
)
def test_mistakes_are_named_before_any_work(settings, message):
    with pytest.raises(turnkit.RecipeError, match=message):
        turnkit.load_recipe("debt", settings)


def test_extends_merges_tables_and_a_new_component_starts_afresh(tmp_path):
    (tmp_path / "base.toml").write_bytes(as_windows_saves('extends = "debt"\ntypes = false\n[turn]\nC = 3.0'))
    (tmp_path / "mine.toml").write_text('extends = "base.toml"\n[windows]\nlocal = false')
    recipe = turnkit.load_recipe(tmp_path / "mine.toml")
    assert (recipe.name, recipe.types, recipe.order()) == ("mine", None, ["pssm", "scaled"])
    assert (recipe.turn.options.C, recipe.turn.options.gamma) == (3, turnkit.load_recipe("debt").turn.options.gamma)
    assert turnkit.load_recipe({"extends": "debt", "turn": {"use": "fs-klr"}}).turn.options.gamma == "scale"
    (tmp_path / "base.toml").write_text('extends = "mine.toml"')
    with pytest.raises(turnkit.RecipeError, match="extends itself"):
        turnkit.load_recipe(tmp_path / "mine.toml")


@pytest.mark.parametrize(("name", "width"), [("debt", 230), ("debt-pssm", 180), ("klr", 216), ("debt-esm", 230)])
def test_the_papers_widths(name, width):
    assert describe_recipe(turnkit.load_recipe(name))["width"] == width


@pytest.mark.parametrize("entry", NAMED, ids=lambda entry: entry.name)
def test_a_shown_recipe_is_that_recipe(cli, tmp_path, entry):
    path = tmp_path / f"{entry.name}.toml"
    path.write_text(cli("recipes", entry.name).out, encoding="utf-8")
    assert turnkit.load_recipe(path).dump() == turnkit.load_recipe(entry.name).dump()


def test_recipes_says_which_files_are_needed(cli):
    assert list(json.loads(cli("recipes", "klr", "--json").out)["files"]) == ["pssm", "psipred", "jnet"]
    assert "# scaled: 11 residues × 20 columns = 220" in cli("recipes", "debt", "--set", "windows.scaled=11").out


def test_the_schema_takes_every_named_recipe_and_catches_mistakes():
    validator = jsonschema.Draft7Validator(recipe_schema())
    validator.check_schema(validator.schema)
    for entry in NAMED:
        validator.validate(tomllib.loads(entry.item.read_text(encoding="utf-8")))
    for wrong in ({"turn": {"use": "svm", "gama": 1}}, {"turn": {"use": "smv"}}, {"window": {}}):
        assert not validator.is_valid(wrong)
