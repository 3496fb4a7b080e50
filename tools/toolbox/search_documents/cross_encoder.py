"""A BERT cross-encoder, which reads a question and a passage together, run straight from its published weights."""

import json
from functools import cache

import numpy as np
import onnxruntime
from onnx import numpy_helper, parser
from safetensors import SafetensorError
from safetensors.numpy import load_file

from churn_engine.embedding import MAX_TOKENS, load_tokenizer
from churn_engine.errors import UserError
from churn_engine.pretrained import model_file

SETTING = "assistant.reranking_model"
MAX_QUESTION_TOKENS = 64


class CrossEncoder:
    def __init__(self, source: str) -> None:
        self._tokenizer = load_tokenizer(source, SETTING)
        config, weights = (model_file(source, name, SETTING) for name in ("config.json", "model.safetensors"))
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            sizes, tensors = json.loads(config.read_bytes()), load_file(weights)
            model = parser.parse_model(_network(sizes["num_hidden_layers"], sizes["num_attention_heads"]))
            for name in sorted({name for node in model.graph.node for name in node.input if "." in name}):
                model.graph.initializer.append(numpy_helper.from_array(tensors[name].astype(np.float32), name))
        except (KeyError, ValueError, SafetensorError) as error:
            raise UserError(f"{weights.parent} is damaged or holds no BERT cross-encoder. Check {SETTING}.") from error
        self._session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])

    def relevance(self, question: str, passage: str) -> float:
        """The log-odds that the passage answers the question."""
        asked, (_, *read) = self._ids(question, MAX_QUESTION_TOKENS), self._ids(passage, MAX_TOKENS)
        feeds = {"ids": asked + read, "parts": [0] * len(asked) + [1] * len(read), "places": range(len(asked + read))}
        arrays = {name: np.array(values, np.int64) for name, values in feeds.items()}
        return float(self._session.run(None, arrays)[0].item())

    def _ids(self, text: str, most: int) -> list[int]:
        *ids, end = self._tokenizer.encode(text).ids
        return [*ids[: most - 1], end]


def _network(layers: int, heads: int) -> str:
    """In ONNX's text form. A name with a dot is one of the published tensors."""
    return f"""
    <ir_version: 10, opset_import: ["" : 23]>
    bert (int64[N] ids, int64[N] parts, int64[N] places) => (float[1, 1] relevance) <int64[1] zero = {{0}}> {{
        word = Gather("bert.embeddings.word_embeddings.weight", ids)
        part = Gather("bert.embeddings.token_type_embeddings.weight", parts)
        place = Gather("bert.embeddings.position_embeddings.weight", places)
        token = Add(word, part)
        {_normalised_sum("state0", "bert.embeddings", "token", "place")}
        {"".join(_layer(at, heads) for at in range(layers))}
        first = Gather(state{layers}, zero)
        {_dense("pooled", "bert.pooler.dense", "first")}
        squashed = Tanh(pooled)
        {_dense("relevance", "classifier", "squashed")}
    }}"""


def _layer(at: int, heads: int) -> str:
    layer = f"bert.encoder.layer.{at}"
    projections = "".join(
        f"""{_dense(f"flat_{role}{at}", f"{layer}.attention.self.{role}", f"state{at}")}
        {role}{at} = Unsqueeze(flat_{role}{at}, zero)
        """
        for role in ("query", "key", "value")
    )
    return f"""{projections}
        batch{at} = Attention <q_num_heads = {heads}, kv_num_heads = {heads}> (query{at}, key{at}, value{at})
        attended{at} = Squeeze(batch{at}, zero)
        {_dense(f"mixed{at}", f"{layer}.attention.output.dense", f"attended{at}")}
        {_normalised_sum(f"middle{at}", f"{layer}.attention.output", f"mixed{at}", f"state{at}")}
        {_dense(f"wide{at}", f"{layer}.intermediate.dense", f"middle{at}")}
        active{at} = Gelu(wide{at})
        {_dense(f"narrow{at}", f"{layer}.output.dense", f"active{at}")}
        {_normalised_sum(f"state{at + 1}", f"{layer}.output", f"narrow{at}", f"middle{at}")}
        """


def _dense(output: str, module: str, source: str) -> str:
    return f'{output} = Gemm <transB = 1> ({source}, "{module}.weight", "{module}.bias")'


def _normalised_sum(output: str, module: str, first: str, second: str) -> str:
    weights = f'"{module}.LayerNorm.weight", "{module}.LayerNorm.bias"'
    return f"""sum_{output} = Add({first}, {second})
        {output} = LayerNormalization <epsilon = 1e-12> (sum_{output}, {weights})"""


cross_encoder = cache(CrossEncoder)
