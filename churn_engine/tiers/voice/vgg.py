"""VGG16's convolution blocks, run by ONNX Runtime straight from the published weights."""

import hashlib

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from safetensors import SafetensorError, safe_open

from churn_engine.errors import UserError
from churn_engine.pretrained import model_file
from churn_engine.tiers.voice.audio import Samples

WEIGHTS_FILE = "model.safetensors"
BLOCK_LAYERS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], dtype=np.float32)[:, None, None]
IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225], dtype=np.float32)[:, None, None]


class Vgg:
    """The first `blocks` blocks of the network. `fingerprint` identifies their weights."""

    def __init__(self, weights: str, blocks: int) -> None:
        tensors = _read_tensors(weights, [layer for layers in BLOCK_LAYERS[:blocks] for layer in layers])
        self.fingerprint = hashlib.sha256(b"".join(tensor.tobytes() for tensor in tensors.values())).hexdigest()
        options = onnxruntime.SessionOptions()
        options.enable_mem_pattern = False  # it would keep a plan for every length of window
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(_graph(tensors, blocks), options, ["CPUExecutionProvider"])

    def __call__(self, images: Samples) -> list[Samples]:
        """Each block's activations, for images of batch × colour × height × width with values from 0 to 1."""
        return list(self._session.run(None, {"images": (images - IMAGENET_MEAN) / IMAGENET_SPREAD}))


def _read_tensors(weights: str, layers: list[int]) -> dict[str, Samples]:
    names = [f"features.{layer}.{kind}" for layer in layers for kind in ("weight", "bias")]
    path = model_file(weights, WEIGHTS_FILE, "voice.weights")
    try:
        with safe_open(path, "np") as file:
            return {name: file.get_tensor(name).astype(np.float32) for name in names}
    except (OSError, SafetensorError) as error:
        raise UserError(
            f"{path} is damaged or is not VGG16. Replace it with {WEIGHTS_FILE} of timm/vgg16.tv_in1k."
        ) from error


def _graph(tensors: dict[str, Samples], blocks: int) -> bytes:
    nodes, outputs, last = [], [], "images"
    for block, layers in enumerate(BLOCK_LAYERS[:blocks], 1):
        for layer in layers:
            name = f"features.{layer}"
            nodes.append(helper.make_node("Conv", [last, f"{name}.weight", f"{name}.bias"], [name], pads=[1] * 4))
            nodes.append(helper.make_node("Relu", [name], [last := f"{name}.relu"]))
        nodes.append(
            helper.make_node("MaxPool", [last], [last := f"block{block}"], kernel_shape=[2, 2], strides=[2, 2])
        )
        outputs.append(helper.make_tensor_value_info(last, TensorProto.FLOAT, None))
    images = helper.make_tensor_value_info("images", TensorProto.FLOAT, [None, 3, None, None])
    weights = [numpy_helper.from_array(tensor, name) for name, tensor in tensors.items()]
    graph = helper.make_graph(nodes, "vgg16", [images], outputs, weights)
    return bytes(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8).SerializeToString()
    )
