"""From a recording to a fixed number of features, by VGG16's convolution blocks, run from the published weights."""

import hashlib
import logging
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from safetensors import SafetensorError, safe_open

from churn_engine.errors import UserError
from churn_engine.pretrained import model_file
from churn_engine.settings import VoiceSettings
from churn_engine.tiers.voice.audio import Samples, Unusable, mel_maps, mfcc_statistics, over_telephone, speech_windows
from churn_engine.tiers.voice.cache import FeatureCache
from churn_engine.tiers.voice.calls import NOT_FOUND
from churn_engine.tiers.voice.head import Parts

log = logging.getLogger(__name__)

WEIGHTS_FILE = "model.safetensors"
BLOCK_LAYERS = ((0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28))
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], dtype=np.float32)[:, None, None]
IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225], dtype=np.float32)[:, None, None]

Result = TypeVar("Result")

# Raise this with any change to the features, so that old caches and heads are not used with new ones.
RECIPE = 1
PROGRESS_SECONDS = 10
BLOCKS = (2, 3)
TELEPHONE_SNR_DB = (10, 30)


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


def each_usable(paths: Iterable[str], work: Callable[[Path], Result], unusable: dict[str, str]) -> dict[str, Result]:
    """The result for each recording that has one. The others are entered in `unusable`, with the reason."""
    results, distinct = {}, sorted(set(paths))
    logged = time.monotonic()
    for done, path in enumerate(distinct):
        if time.monotonic() - logged > PROGRESS_SECONDS:
            log.info("Recording %d of %d", done + 1, len(distinct))
            logged = time.monotonic()
        try:
            results[path] = work(Path(path))
        except Unusable as reason:
            unusable[path] = str(reason)
    return results


def content_hash(path: Path) -> str:
    try:
        if not path.is_file():
            raise Unusable(NOT_FOUND)
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise Unusable("file cannot be opened") from error


class Listener:
    """`fingerprint` identifies the features: a head is valid only for those that it was trained on."""

    def __init__(self, settings: VoiceSettings) -> None:
        self._vgg = Vgg(settings.weights, max(BLOCKS))
        self._cache = FeatureCache(settings.cache_days)
        self._channel = settings.channel
        self.fingerprint = f"{RECIPE}-{self._vgg.fingerprint}"

    def features(self, path: Path, telephone: bool = False) -> Parts:
        """Of the recording as it is, or over a simulated telephone line whose noise is drawn from its content."""
        content = content_hash(path)
        windows: Iterable[Samples] = speech_windows(path, self._channel)
        if telephone:
            random = np.random.default_rng(int(content, 16))
            snr_db = random.uniform(*TELEPHONE_SNR_DB)
            windows = (over_telephone(window, snr_db, random) for window in windows)
        key = f"{content} {self.fingerprint} {self._channel or 'alike'} {telephone}"
        return self._cache.get(key, lambda: self._mean(windows))

    def _mean(self, windows: Iterable[Samples]) -> Parts:
        totals: Parts = {}
        samples = 0
        for window in windows:
            samples += len(window)
            totals = {name: totals.get(name, 0) + len(window) * part for name, part in self._parts(window).items()}
        return {name: (total / samples).astype(np.float32) for name, total in totals.items()}

    def _parts(self, window: Samples) -> Parts:
        maps = mel_maps(window)
        activations = self._vgg(np.stack(list(maps.values())))
        parts = {"mfcc": mfcc_statistics(maps["plain"])}
        for block in BLOCKS:
            for name, found in zip(maps, activations[block - 1], strict=True):
                parts |= pooled(found, f"{name} block {block}")
        return parts


def pooled(activations: Samples, name: str) -> Parts:
    """Each filter's mean and spread over time, in each band. Neither grows with length, as a sum or a maximum would."""
    return {
        f"{name} mean": np.sqrt(activations.mean(axis=-1)).ravel(),
        f"{name} spread": np.sqrt(activations.std(axis=-1)).ravel(),
    }
