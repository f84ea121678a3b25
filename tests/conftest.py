import io
import os
import sys
import tarfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

import turnkit
from helpers import SHARED, needs
from turnkit.catalog import catalog
from turnkit.cli import main

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["TURNKIT_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("TURNKIT_CACHE_GB", None)
    os.environ["BLAST_USAGE_REPORT"] = "false"


@pytest.fixture(autouse=True)
def own_catalog(monkeypatch):
    """What a test registers is gone after it."""
    catalog.entries("recipe")
    monkeypatch.setattr(catalog, "_entries", dict(catalog._entries))
    monkeypatch.setattr(catalog, "_files", {})


@pytest.fixture
def cli(capfd, monkeypatch):
    def run(*arguments, stdin=b""):
        capfd.readouterr()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return run


@pytest.fixture(scope="session")
def small():
    """Sixty short real chains."""
    return turnkit.Dataset("small", [chain for chain in turnkit.load_dataset("corpus-valid") if len(chain) < 140][:60])


@pytest.fixture(scope="session")
def small_file(small, tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "small.parquet"
    small.save(path)
    return path


@pytest.fixture(scope="session")
def shared():
    needs(SHARED.is_dir(), "the folder ../shared, with real structures and profiles")
    return SHARED


@pytest.fixture(scope="session")
def unpack(shared, tmp_path_factory):
    def unpacked(name):
        folder = Path(tmp_path_factory.getbasetemp(), name.replace("/", "-"))
        if not folder.exists():
            with tarfile.open(shared / name) as archive:
                archive.extractall(folder, filter="data")
        return next(folder.iterdir())

    return unpacked
