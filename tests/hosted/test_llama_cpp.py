"""The wire protocol against a real server. The model is far too small to answer well, and is not asked to."""

import json
import shutil
import socket
import subprocess
import time
from pathlib import Path

import httpx2
import numpy as np
import platformdirs
import pytest

from assistant.assistant import Assistant
from assistant.hosted import exchange
from tools.access.caller import OPERATOR
from tools.registry import all_tools

pytestmark = pytest.mark.heavy

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
# The model's own template ignores tools. This one teaches a call by example, and shows the model only the end of each
# message, which keeps the run short. The server still parses every message and builds its grammar from every schema.
TEMPLATE = r"""
{%- if tools -%}
{%- for question in ["Which segments are there?", "What are the weights?", "How are the segments weighted?"] -%}
{{ '<|im_start|>user\n' + question + '<|im_end|>\n<|im_start|>assistant\n<tool_call>\n' }}
{{- '{"name": "segment_weights", "arguments": {}}\n</tool_call><|im_end|>\n' }}
{%- endfor -%}
{%- endif -%}
{%- for message in messages if message.role != 'system' -%}
{{ '<|im_start|>' + message.role + '\n' + (message.content or '')[-60:] }}
{%- for call in message.tool_calls or [] -%}
{{ '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' }}{{ call.function.arguments | tojson }}
{{- '}\n</tool_call>' }}
{%- endfor -%}
{{ '<|im_end|>\n' }}
{%- endfor -%}
{%- if add_generation_prompt -%}{{ '<|im_start|>assistant\n' }}{%- endif -%}
"""


def hub_file(name):
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(REPOSITORY, name))


def write_vocabulary(writer, tokenizer):
    from gguf import TokenType

    pieces = {number: piece for piece, number in tokenizer["model"]["vocab"].items()}
    control = {added["id"] for added in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([pieces[number] for number in range(len(pieces))])
    writer.add_token_types([TokenType.CONTROL if at in control else TokenType.NORMAL for at in range(len(pieces))])
    writer.add_token_merges(tokenizer["model"]["merges"])


def paired_rows(matrix, heads):
    """Hugging Face rotates each head's first half against its second. llama.cpp rotates neighbouring rows."""
    size = len(matrix) // heads
    within_head = np.arange(size).reshape(2, -1).T.ravel()
    return matrix[np.concatenate([head * size + within_head for head in range(heads)])]


def convert(target):
    import gguf
    import ml_dtypes  # noqa: F401  (teaches NumPy the checkpoint's bfloat16)
    from safetensors.numpy import load_file

    config = json.loads(hub_file("config.json").read_bytes())
    writer = gguf.GGUFWriter(target, "llama")
    for setting, add in {
        "num_hidden_layers": writer.add_block_count,
        "max_position_embeddings": writer.add_context_length,
        "hidden_size": writer.add_embedding_length,
        "intermediate_size": writer.add_feed_forward_length,
        "num_attention_heads": writer.add_head_count,
        "num_key_value_heads": writer.add_head_count_kv,
        "rms_norm_eps": writer.add_layer_norm_rms_eps,
        "rope_theta": writer.add_rope_freq_base,
        "bos_token_id": writer.add_bos_token_id,
        "eos_token_id": writer.add_eos_token_id,
    }.items():
        add(config[setting])
    write_vocabulary(writer, json.loads(hub_file("tokenizer.json").read_bytes()))
    rotated = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in load_file(hub_file("model.safetensors")).items():
        heads = rotated.get(name.split(".")[-2])
        weights = paired_rows(weights, heads) if heads else weights
        precision = np.float16 if weights.ndim > 1 else np.float32
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.astype(precision))
    for write in (writer.write_header_to_file, writer.write_kv_data_to_file, writer.write_tensors_to_file):
        write()
    writer.close()


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return tmp_path_factory.mktemp("llama") / "server.log"


@pytest.fixture(scope="module")
def url(needs, log):
    needs(shutil.which("llama-server"), "llama-server on the PATH")
    weights = platformdirs.user_cache_path("churn-assistant-ci", ensure_exists=True) / "smollm2-135m.gguf"
    if not weights.exists():
        convert(partial := weights.with_suffix(".partial"))
        partial.replace(weights)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --offline --no-ui -c 2048 -n 40 -t 1 -np 1 --temp 0".split()
    command = ["llama-server", "-m", weights, "--chat-template", TEMPLATE, *options]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            while not ready(port):
                assert server.poll() is None, log.read_text(errors="replace")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def ready(port):
    try:
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx2.TransportError:
        return False


def test_a_real_server_takes_every_schema_a_call_and_its_result(url, log, workspace, configure, monkeypatch):
    monkeypatch.setattr(exchange, "MAX_MODEL_CALLS", 3)
    configure(timeout_seconds=150)
    assistant = Assistant(workspace, "smollm2", url)
    answer = assistant.ask("What are the segment weights?", conversation="llama")

    (turn,) = assistant.turns(OPERATOR, "llama")
    system, question, call, result, *_ = turn.sent
    assert [message["role"] for message in (system, question, call, result)] == ["system", "user", "assistant", "tool"]
    assert call["tool_calls"][0]["function"]["name"] in all_tools()
    assert result["tool_call_id"] == call["tool_calls"][0]["id"]
    assert "T1" in json.loads(result["content"])
    # The model's words are junk, so it ends in the plain rendering or at the limit on repeats, never in an HTTP error.
    assert answer.text.startswith(("The language model's wording", "The language model kept repeating a call"))
    assert answer.evidence[0].tool == "segment_weights"
    # A schema that it cannot compile, such as a pattern with \d, is only logged.
    assert "failed to parse grammar" not in log.read_text(errors="replace")
