"""Rebuilds the sentence model that the package ships: python -m training.embedder

Only the stored weights are rounded. The sums stay in floating point, since whole-number arithmetic also rounds what
passes between layers, and that would let processors disagree on which passage is first.
"""

import shutil

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper, version_converter

from churn_engine.embedding import PUBLISHED, SETTING, SHIPPED
from churn_engine.pretrained import model_file

OPSET, IR_VERSION = 21, 10  # the first with 4-bit numbers
BLOCK = 32  # weights that share a scale
# Half of all the weights are the table of words, which suffers least from rounding.
WORDS = "embeddings.word_embeddings.weight"


def quantise(graph: onnx.GraphProto, tensor: TensorProto) -> None:
    """Replaces a matrix by small whole numbers, their scales, and a node that multiplies them."""
    name, weights = tensor.name, numpy_helper.to_array(tensor)
    kind, most, block = (TensorProto.INT4, 7, BLOCK) if name == WORDS else (TensorProto.INT8, 127, 4 * BLOCK)
    scales = np.abs(weights).reshape(len(weights), -1, block).max(axis=2) / most
    steps = np.round(weights / scales.repeat(block, axis=1)).astype(helper.tensor_dtype_to_np_dtype(kind))
    parts = [numpy_helper.from_array(steps, f"{name}.steps"), numpy_helper.from_array(scales, f"{name}.scales")]
    graph.initializer.remove(tensor)
    graph.initializer.extend(parts)
    graph.node.insert(0, helper.make_node("DequantizeLinear", [part.name for part in parts], [name], block_size=block))


def main() -> None:
    model = version_converter.convert_version(onnx.load(model_file(PUBLISHED, "onnx/model.onnx", SETTING)), OPSET)
    model.ir_version = IR_VERSION
    for tensor in list(model.graph.initializer):
        if len(tensor.dims) == 2 and min(tensor.dims) > BLOCK:
            quantise(model.graph, tensor)
    (SHIPPED / "onnx").mkdir(parents=True, exist_ok=True)
    onnx.save(model, SHIPPED / "onnx/model.onnx")
    shutil.copyfile(model_file(PUBLISHED, "tokenizer.json", SETTING), SHIPPED / "tokenizer.json")


if __name__ == "__main__":
    main()
