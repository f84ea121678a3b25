"""Opening a graph with ONNX Runtime."""

import os
from pathlib import Path
from typing import Any


def open_session(graph: bytes | Path, threads: int) -> Any:
    # ONNX Runtime can send usage data, and reads this when it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    # Every chain has its own length, so a memory plan for each would only pile up.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
