"""Sentence vectors from an ONNX model, computed on this machine."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from churn_engine.pretrained import model_file
from churn_engine.workspace.records import digest

SETTING = "assistant.embedding_model"
MAX_TOKENS = 256


def load_tokenizer(source: str, setting: str) -> Any:
    tokenizer = Tokenizer.from_file(str(model_file(source, "tokenizer.json", setting)))
    # The file's own settings would pad and cut every text to 128 tokens.
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer.compile()


class Embedder:
    def __init__(self, source: str) -> None:
        self._tokenizer = load_tokenizer(source, SETTING)
        weights = model_file(source, "onnx/model.onnx", SETTING)
        self._version = (str(weights), weights.stat().st_mtime_ns)  # a folder's model can be replaced
        self._session = onnxruntime.InferenceSession(weights, providers=["CPUExecutionProvider"])

    def vector(self, text: str) -> NDArray[np.float32]:
        ids = np.array([self._tokenizer.encode(text).ids[:MAX_TOKENS]], dtype=np.int64)
        feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(None, {each.name: feeds[each.name] for each in self._session.get_inputs()})[0]
        mean: NDArray[np.float32] = tokens[0].mean(axis=0)
        return mean / np.linalg.norm(mean)

    def vectors(self, texts: list[str], cache_folder: Path) -> NDArray[np.float32]:
        """One document's vectors, kept by content so that the next process need not compute them."""
        path = cache_folder / f"{digest(repr([self._version, texts]).encode())}.npy"
        try:
            found: NDArray[np.float32] = np.load(path, allow_pickle=False)
        except (OSError, ValueError, EOFError):
            found = np.stack([self.vector(text) for text in texts])
            cache_folder.mkdir(exist_ok=True)
            np.save(path, found)
        return found


embedder = cache(Embedder)
