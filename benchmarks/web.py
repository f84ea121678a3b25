"""Twenty clients at once against a server of its own on loopback, for a fixed number of requests."""

import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import httpx

import turnkit
from common import TURNKIT, report, timed

CLIENTS, REQUESTS = 20, 10
_MOST_POLLS = 600


def client_run(address: str, cases: list[tuple[str, bytes]]) -> int:
    """The number of wrong answers. Every other request goes through a job."""
    wrong = 0
    with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:
        for index, (fasta, expected) in enumerate(cases):
            response = client.post("/api/jobs" if index % 2 else "/api/predict", content=fasta)
            if response.status_code == 202:
                result = f"/api/jobs/{response.json()['id']}/result"
                for _ in range(_MOST_POLLS):
                    if (response := client.get(result)).status_code != 409:
                        break
                    time.sleep(0.1)
            wrong += (response.status_code, response.content) != (200, expected)
    return wrong


def main(folder: Path) -> None:
    cases = []
    for prediction in turnkit.predict(turnkit.load_dataset("corpus-valid").chains[: CLIENTS * REQUESTS]):
        chain = prediction.chain.unlabelled()
        turnkit.write([replace(prediction, chain=chain)], folder / "expected.tsv")
        cases.append((f">{chain.id}\n{chain.sequence}\n", (folder / "expected.tsv").read_bytes()))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    run = partial(client_run, f"http://127.0.0.1:{port}")
    with subprocess.Popen(
        [*TURNKIT, "serve", "--port", str(port), "--jobs-dir", folder], stderr=subprocess.PIPE
    ) as server:
        try:
            assert server.stderr is not None
            server.stderr.readline()
            with ThreadPoolExecutor(CLIENTS) as pool:
                seconds, wrong = timed(lambda: sum(pool.map(run, (cases[own::CLIENTS] for own in range(CLIENTS)))))
        finally:
            server.terminate()
    report(
        f"{CLIENTS} clients, {len(cases)} predictions in {seconds:.1f} s: errors or mixed-up results",
        wrong,
        "",
        at_most=0,
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
