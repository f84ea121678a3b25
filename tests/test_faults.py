"""Kills, full disks, damage and closed pipes: nothing saved is lost, and no part passes for a whole."""

import io
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest

import turnkit
from helpers import CLEAN, TURNKIT, UBIQUITIN, recipe_on
from turnkit.storage import dataset_file, model_file

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals, limits and devices")

STALLS = """
import pathlib, time, turnkit

class Stalls(turnkit.Postprocessor):
    name = "stalls"
    calls = 0

    def apply(self, prediction):
        Stalls.calls += 1
        armed = pathlib.Path(__file__).with_name("armed")
        if Stalls.calls > 45 and armed.exists():
            armed.unlink()
            time.sleep(99)
        return prediction
"""


def kill_partway(folder, how, *arguments):
    (folder / "armed").touch()
    with subprocess.Popen([*TURNKIT, *map(str, arguments)], stderr=subprocess.PIPE) as process:
        while (folder / "armed").exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.02)
        process.send_signal(how)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode != 0


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_command_loses_nothing_saved(cli, small, small_file, tmp_path, how):
    (tmp_path / "stalls.py").write_text(STALLS)
    (tmp_path / "slow.toml").write_text('turn = "propensity"\npostprocess = ["stalls", "threshold"]')
    (tmp_path / "many.fasta").write_text("".join(f">{chain.id}\n{chain.sequence}\n" for chain in small))
    plugin, model, table = ("--plugin", tmp_path / "stalls.py"), tmp_path / "model", tmp_path / "out.tsv"
    train = ("train", tmp_path / "slow.toml", "--data", small_file, "-o", model, *plugin)
    for command, saved in (
        (train, model),
        (("predict", tmp_path / "many.fasta", "-m", model, "-o", table, *plugin), table),
    ):
        assert cli(*command).status == 0
        before = saved.read_bytes()
        kill_partway(tmp_path, how, *command)
        assert saved.read_bytes() == before
    assert how == signal.SIGKILL or not list(tmp_path.glob(".*"))

    compare = (
        "compare",
        tmp_path / "slow.toml",
        "--data",
        small_file,
        "--set",
        'postprocess=["stalls"]',
        "-o",
        tmp_path / "c",
        *plugin,
    )
    kill_partway(tmp_path, how, *compare)
    finished = {path: path.stat().st_mtime_ns for path in (tmp_path / "c/.folds").iterdir()}
    assert 0 < len(finished) < 7
    assert not (tmp_path / "c/results.json").exists()
    assert cli(*compare).status == 0
    assert all(path.stat().st_mtime_ns == changed for path, changed in finished.items())


def test_a_full_disk(small_file, tmp_path):
    def limit_file_size():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    target = tmp_path / "kept"
    target.write_text("saved earlier")
    for command in (
        ("predict", CLEAN),
        ("train", "chou-fasman", "--data", small_file),
        ("dataset", "build", small_file),
    ):
        settings = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
        result = subprocess.run(
            [*TURNKIT, *command, "-o", target], preexec_fn=limit_file_size, env=settings, capture_output=True, text=True
        )
        assert (result.returncode, result.stderr.splitlines()[-1]) == (1, f"turnkit: {target}: File too large.")
        assert [path.read_text() for path in tmp_path.iterdir()] == ["saved earlier"]
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*TURNKIT, "predict", CLEAN], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr.splitlines()[1:]) == (1, ["turnkit: output: No space left on device."])


def test_a_closed_pipe_is_quiet(tmp_path):
    (tmp_path / "many.fasta").write_text("".join(f">c{number}\n{UBIQUITIN}\n" for number in range(200)))
    with subprocess.Popen(
        [*TURNKIT, "predict", tmp_path / "many.fasta"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert [line[:10] for line in process.stderr.read().splitlines()] == [b"Model fast"]


def test_an_output_never_replaces_an_input_or_a_pipe(cli, tmp_path):
    path = tmp_path / "mine.fasta"
    path.write_bytes(CLEAN.read_bytes())
    assert "is an input too" in cli("predict", path, "-o", path).err
    assert path.read_bytes() == CLEAN.read_bytes()
    assert "does not exist" in cli("predict", path, "-o", tmp_path / "absent/out.tsv").err
    os.mkfifo(tmp_path / "pipe")
    with subprocess.Popen(["cat", tmp_path / "pipe"], stdout=subprocess.PIPE, text=True) as reader:
        cli("predict", path, "-o", tmp_path / "pipe")
        assert reader.stdout.read() == cli("predict", path).out


def test_damaged_models_and_data_sets_are_refused_or_unchanged(small, small_file, tmp_path):
    turnkit.train("chou-fasman", small).save(tmp_path / "whole")

    def model(path):
        loaded = turnkit.load_model(path)
        return turnkit.digest(loaded.heads.state, loaded.seen_sequences(), loaded.card.trained_on)

    for whole, read in ((tmp_path / "whole", model), (small_file, lambda path: turnkit.load_dataset(path).fingerprint)):
        content, broken, expected = whole.read_bytes(), tmp_path / "broken", read(whole)
        for at in np.linspace(4, len(content) - 5, 25).astype(int):
            broken.write_bytes(content[:at])
            with pytest.raises(turnkit.InputError, match=r"broken is .*damaged or incomplete"):
                read(broken)
            broken.write_bytes(content[:at] + bytes([content[at] ^ 16]) + content[at + 1 :])
            try:
                assert read(broken) == expected
            except turnkit.InputError as error:
                assert "broken" in str(error)


def test_a_file_from_a_newer_format_says_so(small, tmp_path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(model_file, "MODEL_FORMAT", 2)
        newer.setattr(dataset_file, "DATASET_FORMAT", 2)
        turnkit.train("chou-fasman", small).save(tmp_path / "model")
        small.save(tmp_path / "data")
    for read, name in ((turnkit.load_model, "model"), (turnkit.load_dataset, "data")):
        with pytest.raises(turnkit.InputError, match="format version 2, from a newer turnkit"):
            read(tmp_path / name)


def test_a_model_holds_data_only_and_one_seed_gives_one_file(small, tmp_path):
    for name in "ab":
        turnkit.train("klr-plain", small).save(tmp_path / name)
    content = (tmp_path / "a").read_bytes()
    assert content == (tmp_path / "b").read_bytes()
    assert {Path(name).suffix for name in zipfile.ZipFile(io.BytesIO(content)).namelist()} == {".json", ".safetensors"}


def test_a_damaged_or_unwritable_cache_only_costs_time(small, tmp_path):
    turnkit.register(turnkit.feature("cached")(lambda sequence: [ord(letter) for letter in sequence]))

    def tracks(cache):
        return turnkit.features(recipe_on({"use": "cached"}), small.chains[:3], context=turnkit.Context(cache=cache))

    expected, (first, second, third) = tracks(tmp_path), tmp_path.rglob("*.entry")
    os.truncate(first, 200)
    second.write_bytes(second.read_bytes().replace(np.float32(ord("L")).tobytes(), bytes(4)))
    assert tracks(tmp_path).equals(expected)
    assert tracks(third).equals(expected)  # No folder can be made under a file, even by root.


def test_two_processes_on_one_cache(small_file, tmp_path):
    small_parts = (
        "tracks.disspred.classifier.prototypes=20",
        "tracks.disspred.rounds=1",
        "windows.network_patterns=false",
    )
    command = [*TURNKIT, "train", "klr-seq", "--data", small_file, *(f"--set={part}" for part in small_parts), "-o"]
    settings = os.environ | {
        "TURNKIT_CACHE": str(tmp_path / "cache"),
        "TURNKIT_CACHE_GB": "0.0003",
        "OPENBLAS_NUM_THREADS": "1",
    }
    processes = [subprocess.Popen([*command, tmp_path / name], env=settings) for name in "ab"]
    assert [process.wait() for process in processes] == [0, 0]
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
