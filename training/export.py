"""The trained reader as the files that the package ships."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path

from assistant.planner.words import FOLDER

HERE = Path(__file__).parent
# All that the weights are made from, beside the training code.
SOURCES = [*sorted(HERE.glob("corpus/*.txt")), HERE / "phrases.yaml", FOLDER / "plan.lark", FOLDER / "numbers.yaml"]


def fingerprint() -> str:
    return hashlib.sha256("".join(path.read_text(encoding="utf-8") for path in SOURCES).encode()).hexdigest()


def export(encoder: object, decoder: object, tokenizer: str, facts: dict[str, object], folder: Path) -> None:
    import torch
    from onnxruntime.quantization import QuantType, quantize_dynamic

    from assistant.planner.encoding import FEATURES
    from training.network import WIDTH

    pieces = torch.ones(1, 7, dtype=torch.int64)
    encoder_inputs = {"pieces": (pieces, [1]), "features": (torch.zeros(1, 7, FEATURES), [1])}
    decoder_inputs = {
        "memory": (torch.zeros(1, 7, WIDTH), [1]),
        "pieces": (pieces, [1]),
        "mentions": (torch.ones(1, 2, 7), [1, 2]),
        "plan": (torch.ones(3, 4, dtype=torch.int64), [0, 1]),
    }
    folder.mkdir(exist_ok=True)
    for name, network, inputs in (("encoder", encoder, encoder_inputs), ("decoder", decoder, decoder_inputs)):
        with tempfile.TemporaryDirectory() as scratch:
            exact = Path(scratch, "exact.onnx")
            samples, axes = zip(*inputs.values(), strict=True)
            free = dict(zip(inputs, axes, strict=True))
            torch.onnx.export(network, samples, exact, input_names=[*inputs], dynamic_axes=free, dynamo=False)
            # Seven bits, since eight can overflow on processors without VNNI, and give other plans there.
            options = {"weight_type": QuantType.QInt8, "per_channel": True, "reduce_range": True}
            quantize_dynamic(exact, folder / f"{name}.onnx", op_types_to_quantize=["MatMul", "Gather"], **options)
    shutil.copyfile(tokenizer, folder / "tokenizer.json")
    (folder / "facts.json").write_text(json.dumps(facts, indent=0), encoding="utf-8")
