import gzip
import io
import tarfile
import threading
import time
import zipfile
from contextlib import contextmanager
from dataclasses import replace

import pytest
from fastapi.testclient import TestClient

import turnkit
from helpers import CLEAN, INPUTS
from turnkit.web.limits import Limits
from turnkit.web.queues import Queues, runnable_models
from turnkit.web.server import create_app
from turnkit.writers.formats import FORMATS

FASTA = CLEAN.read_bytes()
LONG = b">long\n" + b"MK" * 1500


class Gate(turnkit.Postprocessor):
    """Holds up chains named `long` until it is opened."""

    name = "gate"
    opened = threading.Event()

    def apply(self, prediction):
        assert prediction.chain.id != "long" or self.opened.wait(60)
        return prediction


@pytest.fixture
def serve(tmp_path):
    @contextmanager
    def served(**limits):
        model = turnkit.load_model("fast")
        gated = replace(model, postprocessors=[*model.postprocessors, Gate(None, model.context)])
        queues = Queues({"fast": gated}, Limits(**limits))
        with TestClient(create_app(queues, tmp_path / "jobs", Limits(**limits)), "http://127.0.0.1") as client:
            try:
                yield client
            finally:
                Gate.opened.set()

    Gate.opened.clear()
    return served


def wait(client, job, *states):
    for _ in range(3000):
        if (status := client.get(f"/api/jobs/{job}").json())["state"] in (states or ("done", "failed")):
            return status
        time.sleep(0.01)
    raise AssertionError(status)


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(files, kind="gz"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=f"w:{kind}") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def test_predict_and_jobs_return_exactly_what_the_command_writes(serve, cli, tmp_path):
    with serve() as client:
        assert client.post("/api/predict", content=FASTA).text == cli("predict", CLEAN).out
        job = wait(client, client.post("/api/jobs", content=FASTA).json()["id"])
        assert (job["state"], job["residues_done"], len(job["id"])) == ("done", 132, 32)
        for name in FORMATS:
            cli("predict", CLEAN, "--format", name, "--structure", "-o", tmp_path / "out")
            query = {"format": name, "structure": True}
            assert client.post("/api/predict", params=query, content=FASTA).content == (tmp_path / "out").read_bytes()
            assert client.get(f"/api/jobs/{job['id']}/result", params=query).content == (tmp_path / "out").read_bytes()


@pytest.mark.parametrize("path", sorted((INPUTS / "refused").iterdir()), ids=lambda path: path.stem)
def test_bad_input_gets_the_commands_message(serve, cli, path):
    with serve() as client:
        response = client.post("/api/predict", params={"name": str(path)}, content=path.read_bytes())
    assert (response.status_code, f"turnkit: {response.json()['detail']}\n") == (400, cli("predict", path).err)


@pytest.mark.parametrize("pack", [zipped, tarred, lambda files: tarred(files, "xz"), lambda files: tarred(files, "")])
def test_archives_are_read_in_memory(serve, tmp_path, pack):
    first, second = FASTA.split(b">gb1")
    files = {
        "../../one.fa": first,
        "__MACOSX/._one.fa": b"\0",
        "README.txt": b"My 2 proteins.",
        "in/two.fa.gz": gzip.compress(b">gb1" + second),
    }
    with serve() as client:
        assert client.post("/api/predict", content=pack(files)).text == client.post("/api/predict", content=FASTA).text
        assert "bad.fa: record 'x'" in client.post("/api/predict", content=pack({"bad.fa": b">x\nM*K"})).text
        assert client.post("/api/predict", content=pack(files)[:150]).status_code == 400
    assert list(tmp_path.rglob("*")) == [tmp_path / "jobs"]


@pytest.mark.parametrize(
    ("body", "limit"),
    [
        (b"A" * 20_001, "20,000 bytes"),
        (iter([b"A" * 15_000] * 2), "20,000 bytes"),
        (gzip.compress(b"\n" * 10**6), "50,000 bytes"),
        (zipped({"a.fa": b">a\nM" + b"\n" * 30_000, "b.fa": b">b\nM" + b"\n" * 30_000}), "50,000 bytes"),
        (tarred({"a.fa": b"\n" * 10**6}), "50,000 bytes"),
        (zipped({f".{number}": b"" for number in range(11)}), "10 files"),
        (LONG, "1,000 residues"),
    ],
    ids=range(7),
)
def test_limits_are_named(serve, body, limit):
    with serve(upload_bytes=20_000, unpacked_bytes=50_000, files=10, residues=1000) as client:
        response = client.post("/api/jobs", content=body)
    assert response.status_code == 413
    assert limit in response.json()["detail"]


def test_a_long_job_blocks_no_short_one_and_the_queue_has_an_end(serve):
    with serve(queue=2) as client:
        jobs = [client.post("/api/jobs", content=LONG) for _ in range(3)]
        assert [job.status_code for job in jobs] == [202, 202, 429]
        assert "limit of 2 jobs" in jobs[2].text
        assert client.post("/api/predict", content=FASTA).status_code == 200
        assert client.get(f"/api/jobs/{jobs[0].json()['id']}/result").status_code == 409
        Gate.opened.set()
        assert wait(client, jobs[1].json()["id"])["state"] == "done"


def test_jobs_survive_a_restart_and_then_expire(serve, tmp_path, monkeypatch):
    with serve() as client:
        jobs = [client.post("/api/jobs", content=body).json()["id"] for body in (FASTA, LONG, LONG, LONG)]
        wait(client, jobs[0])
    (tmp_path / f"jobs/{jobs[-1]}.result").unlink(missing_ok=True)
    with serve() as client:
        assert [wait(client, job)["state"] for job in jobs] == ["done"] * 4
    later = time.time() + 7 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    with serve() as client:
        assert not list((tmp_path / "jobs").iterdir())
        assert client.get(f"/api/jobs/{jobs[0]}").status_code == 404


def test_models_are_chosen_by_registered_name_only(serve, tmp_path):
    turnkit.load_model("fast").save(tmp_path / "model")
    with serve() as client:
        for route in ("/api/predict", "/api/jobs"):
            assert client.post(route, params={"model": str(tmp_path / "model")}, content=FASTA).status_code == 400
    assert {"fast", "debt"} & runnable_models(turnkit.Context()).keys() == {"fast"}
    assert {"debt", "klr"} & runnable_models(turnkit.Context(inputs={"pssm": tmp_path})).keys() == {"debt"}


def test_other_sites_are_refused_and_openapi_describes_every_route(serve):
    with serve() as client:
        assert client.post("/api/jobs", content=FASTA, headers={"Origin": "http://other.invalid"}).status_code == 403
        assert client.get("/", headers={"Host": "other.invalid"}).status_code == 403
        paths = client.get("/openapi.json").json()["paths"]
    assert {path.removeprefix("/api/") for path in paths} == {
        "models",
        "limits",
        "predict",
        "jobs",
        "jobs/{job}",
        "jobs/{job}/result",
    }
    assert "text/plain" in paths["/api/predict"]["post"]["requestBody"]["content"]
