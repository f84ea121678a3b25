import numpy as np
import onnx

from turnkit_plugins.onnx_builder import WEIGHTS_FILE, GraphBuilder


def test_the_onnx_package_reads_what_was_written(tmp_path):
    large = np.arange(600, dtype=np.float32).reshape(2, 300).T
    with (tmp_path / WEIGHTS_FILE).open("wb") as weights:
        graph = GraphBuilder(weights)
        graph.op("Made", "x", large, np.int8(-3), output="y", domain="ours", axes=[-1, 300], axis=2, epsilon=0.5)
    (tmp_path / "model.onnx").write_bytes(graph.serialise("x", np.int64, [1, "length"], ["y"]))

    read = onnx.load(tmp_path / "model.onnx").graph
    (node,) = read.node
    assert (node.op_type, node.domain, node.input, node.output) == (
        "Made",
        "ours",
        ["x", "constant0", "constant1"],
        ["y"],
    )
    attributes = {own.name: onnx.helper.get_attribute_value(own) for own in node.attribute}
    assert attributes == {"axes": [-1, 300], "axis": 2, "epsilon": 0.5}
    np.testing.assert_equal([onnx.numpy_helper.to_array(own) for own in read.initializer], [large, -3])
    assert read.input[0] == onnx.helper.make_tensor_value_info("x", onnx.TensorProto.INT64, [1, "length"])
