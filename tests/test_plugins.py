import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import turnkit
import turnkit.testing
from helpers import CLEAN, TURNKIT, needs_module, recipe_on
from turnkit.catalog import COMPONENT_HOOKS, catalog

BUILT_IN = [entry.name for entry in catalog.entries(*COMPONENT_HOOKS) if entry.package == "turnkit"]


@pytest.mark.parametrize("name", [name for name in BUILT_IN if not name.startswith("esm")])  # See test_esm.py.
def test_every_built_in_passes_and_describes_itself(cli, name):
    if name == "network":
        needs_module("torch")
    result = cli("plugin", "check", name)
    assert (result.status, result.out.count("passed")) == (0, len(turnkit.testing.CHECKS)), result.out + result.err
    described = json.loads(cli("plugins", name, "--json").out)
    assert described["summary"]
    assert all(option["description"] for option in described["options"].values())


class Source(turnkit.FeatureSource):
    name = "broken"

    def compute(self, chain):
        return chain.codes


class OneShort(Source):
    def compute(self, chain):
        return chain.codes[1:]


class NotFinite(Source):
    def compute(self, chain):
        return np.where(chain.codes, 1, np.nan)


class TwentyLetters(Source):
    def compute(self, chain):
        return [turnkit.AMINO_ACIDS.index(letter) for letter in chain.sequence]


class WideWindow(Source):
    def compute(self, chain):
        return np.convolve(chain.codes, np.ones(5), "same")


class Unseeded(Source):
    def fit(self, chains, tracks):
        self.state = {"weights": np.random.default_rng().random(21)}

    def compute(self, chain):
        return self.state["weights"][chain.codes]


class BatchMean(Source):
    def compute_many(self, chains, tracks):
        return [chain.codes - np.mean([len(other) for other in chains]) for chain in chains]


class Peeks(Source):
    def compute(self, chain):
        return chain.labels.answers[:, 0] if chain.labels else chain.codes


class Forgets(Source):
    shift = 0

    def fit(self, chains, tracks):
        self.shift = len(chains)

    def compute(self, chain):
        return chain.codes + self.shift


class KeepsAnObject(Source):
    def fit(self, chains, tracks):
        self.state = {"model": object()}


class GivesScores(turnkit.Classifier):
    name = "broken"

    def fit(self, samples, tasks):
        pass

    def predict(self, sample):
        return {"turn": sample.matrix()[:, :2] * 9}


class ChangesItsInput(turnkit.Postprocessor):
    name = "broken"

    def apply(self, prediction):
        prediction.calls[0] = False
        return prediction


@pytest.mark.parametrize(
    ("component", "check", "words"),
    [
        (OneShort, "shape", "for each residue"),
        (NotFinite, "shape", "NaN or infinity at position"),
        (GivesScores, "shape", "Return probabilities"),
        (ChangesItsInput, "shape", "read-only"),
        (TwentyLetters, "awkward-chains", "MXBZJUO.*give defaults"),
        (WideWindow, "awkward-chains", "sequence M:.*pad windows"),
        (Unseeded, "same-seed", "context.seed"),
        (BatchMean, "independence", "other chains in its batch"),
        (Peeks, "no-labels", "in `fit` only"),
        (Forgets, "save-and-load", "self.state"),
        (KeepsAnObject, "save-and-load", "object cannot be saved"),
    ],
)
def test_each_check_catches_a_broken_plugin(component, check, words):
    turnkit.testing.check_component(Source, check)
    with pytest.raises(turnkit.testing.CheckFailed, match=words):
        turnkit.testing.check_component(component, check)


def install(folder, package, module, source=None):
    """Make a package that Python finds with `folder` on its path."""
    about = folder / f"{module}-1.0.dist-info"
    about.mkdir()
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(f"[turnkit]\nplugin = {module}\n")
    if source:
        (folder / f"{module}.py").write_text(source)


def run(folder, *command):
    return subprocess.run(
        command, env=os.environ | {"PYTHONPATH": str(folder)}, cwd=folder, capture_output=True, text=True
    )


def test_broken_packages_are_named_and_spoil_only_what_needs_them(tmp_path):
    hook = "import turnkit\n{}\ndef {}():\n    return [turnkit.feature('blosum62')(lambda sequence: 0)]\n"
    install(tmp_path, "crashes", "crashes", "import a_missing_library")
    install(tmp_path, "misspelt", "misspelt", hook.format("@turnkit.hookimpl", "turnkit_feature_source"))
    install(tmp_path, "unmarked", "unmarked", hook.format("", "turnkit_feature_sources"))
    install(tmp_path, "rival", "rival", hook.format("@turnkit.hookimpl", "turnkit_feature_sources"))
    listing = run(tmp_path, *TURNKIT, "plugins")
    assert listing.returncode == 0
    problems = sorted(listing.stderr.splitlines())
    assert "package crashes" in problems[0] and "a_missing_library" in problems[0]
    assert "package misspelt" in problems[1] and "Did you mean 'turnkit_feature_sources'" in problems[1]
    assert "package unmarked" in problems[2] and "@turnkit.hookimpl" in problems[2]
    assert "rival and turnkit both claim" in problems[3]
    assert run(tmp_path, *TURNKIT, "predict", CLEAN).returncode == 0
    refused = run(tmp_path, *TURNKIT, "recipes", "klr-plain")
    assert refused.returncode == 2
    assert "rival and turnkit" in refused.stderr


def test_a_model_names_the_plugin_that_is_absent_or_incompatible(small, tmp_path, monkeypatch):
    turnkit.register(Source, package="my-package")
    turnkit.train(recipe_on({"use": "broken"}), replace(small, chains=small.chains[:5])).save(tmp_path / "model")
    monkeypatch.setattr(Source, "version", "1.7")
    assert turnkit.load_model(tmp_path / "model").card.components[0].version == "1.0"
    monkeypatch.setattr(Source, "version", "2.0")
    with pytest.raises(turnkit.PluginError, match=r"broken 1\.0, from my-package, but version 2\.0"):
        turnkit.load_model(tmp_path / "model")
    del catalog._entries["my-package"]
    with pytest.raises(turnkit.PluginError, match=r"from my-package\. Install that package"):
        turnkit.load_model(tmp_path / "model")


@pytest.mark.parametrize("kind", ["feature", "classifier", "postprocessor"])
def test_a_new_package_passes_its_own_tests(cli, tmp_path, kind):
    assert cli("plugin", "new", "my-idea", "--kind", kind, "-o", tmp_path).status == 0
    assert "exists already" in cli("plugin", "new", "my-idea", "-o", tmp_path).err
    install(tmp_path, "turnkit-my-idea", "turnkit_my_idea")
    result = run(tmp_path, sys.executable, "-m", "pytest", "-q")
    assert "7 passed" in result.stdout, result.stdout


@pytest.mark.parametrize("name", ["../up", "My Idea", "svm", "plugins"])
def test_names_that_cannot_be_a_plugin(cli, tmp_path, name):
    assert cli("plugin", "new", name, "-o", tmp_path / "new").status == 2
    assert not list(tmp_path.iterdir())
