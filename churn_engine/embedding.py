"""Vectors of sentences and of their words from an ONNX model, computed on this machine."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from churn_engine.pretrained import model_file
from churn_engine.workspace.records import digest

SETTING = "assistant.embedding_model"
PUBLISHED = "Xenova/all-MiniLM-L6-v2"
SHIPPED = Path(__file__).with_name("minilm")  # the published model, made smaller
MAX_TOKENS = 256


class Embedder:
    def __init__(self, source: str | None) -> None:
        source = source or str(SHIPPED)
        tokenizer = Tokenizer.from_file(str(model_file(source, "tokenizer.json", SETTING)))
        # The file's own settings would pad and cut every text to 128 tokens.
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        weights = model_file(source, "onnx/model.onnx", SETTING)
        self._version = (str(weights), weights.stat().st_mtime_ns)  # a folder's model can be replaced
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.disable_quant_qdq", "1")  # unpack the weights once, on loading
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])

    def tokens(self, text: str) -> list[int]:
        """Its words and parts of words, between a mark for the start and one for the end."""
        return list(self._tokenizer.encode(text).ids[:MAX_TOKENS])

    def token_vectors(self, text: str) -> NDArray[np.float32]:
        """What each token means in this text. A word of substance has a longer vector."""
        ids = np.array([self.tokens(text)], dtype=np.int64)
        feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = self._session.run(None, {each.name: feeds[each.name] for each in self._session.get_inputs()})
        return np.asarray(outputs[0][0])

    def vector(self, text: str) -> NDArray[np.float32]:
        mean: NDArray[np.float32] = self.token_vectors(text).mean(axis=0)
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
