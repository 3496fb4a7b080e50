"""The reader: a pretrained BERT encoder, and a small decoder that emits a keyword or points at a mention."""

from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, arange, autocast, cat, cpu, nn, randn, zeros
from torch.nn import functional

from assistant.planner.encoding import FEATURES, MAX_PLAN

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
BASE_WIDTH, BASE_LAYERS, BASE_HEADS = 384, 6, 12
WIDTH, LAYERS, HEADS = 256, 2, 8
BLUR = 0.25
HIDDEN = -1e4  # added to the score of what must not be seen
# Half precision is about four times as fast where the processor has it, and nine times as slow elsewhere.
HALF = cpu.get_capabilities().get("avx512_bf16", False)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor, heads: int) -> Tensor:
    size = int(queries.shape[-1]) // heads
    queries, keys, values = (
        part.reshape(part.shape[0], -1, heads, size).transpose(1, 2) for part in (queries, keys, values)
    )
    # Products of such small matrices are faster in single precision.
    with autocast("cpu", enabled=False):
        weights = (queries.float() @ keys.float().transpose(2, 3) * size**-0.5 + bias).softmax(-1)
        return (weights @ values.float()).transpose(1, 2).flatten(2)


class BertLayer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], prefix: str) -> None:
        super().__init__()
        self.attention, self.mix = nn.Linear(BASE_WIDTH, 3 * BASE_WIDTH), nn.Linear(BASE_WIDTH, BASE_WIDTH)
        self.widen, self.narrow = nn.Linear(BASE_WIDTH, 4 * BASE_WIDTH), nn.Linear(4 * BASE_WIDTH, BASE_WIDTH)
        self.first_norm, self.second_norm = (nn.LayerNorm(BASE_WIDTH, eps=1e-12) for _ in range(2))
        self.dropout = nn.Dropout(0.1)
        sources = {
            "attention": ["attention.self.query", "attention.self.key", "attention.self.value"],
            "mix": ["attention.output.dense"],
            "first_norm": ["attention.output.LayerNorm"],
            "widen": ["intermediate.dense"],
            "narrow": ["output.dense"],
            "second_norm": ["output.LayerNorm"],
        }
        self.load_state_dict(
            {
                f"{ours}.{kind}": cat([weights[f"{prefix}.{name}.{kind}"] for name in theirs])
                for ours, theirs in sources.items()
                for kind in ("weight", "bias")
            }
        )

    def forward(self, state: Tensor, bias: Tensor) -> Tensor:
        queries, keys, values = self.attention(state).chunk(3, -1)
        state = self.first_norm(state + self.mix(attend(queries, keys, values, bias, BASE_HEADS)))
        return self.second_norm(state + self.dropout(self.narrow(functional.gelu(self.widen(state)))))


class Encoder(nn.Module):
    """Word embeddings stay as pretrained, so that words outside the corpus keep their place among those in it."""

    def __init__(self) -> None:
        super().__init__()
        weights = load_file(hf_hub_download(BASE_MODEL, "model.safetensors", revision=REVISION))
        self.words = nn.Embedding.from_pretrained(weights["embeddings.word_embeddings.weight"])
        places = (
            weights["embeddings.position_embeddings.weight"] + weights["embeddings.token_type_embeddings.weight"][0]
        )
        self.places = nn.Embedding.from_pretrained(places)
        self.norm = nn.LayerNorm(BASE_WIDTH, eps=1e-12)
        self.norm.load_state_dict({kind: weights[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")})
        self.layers = nn.ModuleList(BertLayer(weights, f"encoder.layer.{at}") for at in range(BASE_LAYERS))
        self.marks = nn.Parameter(0.02 * randn(FEATURES, BASE_WIDTH))
        self.project = nn.Linear(BASE_WIDTH + FEATURES, WIDTH)
        self.lacking = nn.Linear(BASE_WIDTH, 1)

    def forward(self, pieces: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        """What the decoder reads, and each piece's log-odds of naming something that the table lacks."""
        bias = (pieces == 0)[:, None, None] * HIDDEN
        words = self.words(pieces)
        if self.training:
            # The corpus is soon learned by heart. Blurred words keep the reader from trusting one wording.
            words = words + BLUR * words.std() * randn(words.shape)
        state = self.norm(words + self.places(arange(pieces.shape[1])) + features @ self.marks)
        # All the layers then work in half precision, with no conversions between them.
        state = state.bfloat16() if HALF and self.training else state
        for layer in self.layers:
            state = layer(state, bias)
        return functional.layer_norm(self.project(cat([state, features], -1)), [WIDTH]), self.lacking(state)[..., 0]


class DecoderLayer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.own, self.own_mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.query, self.question, self.mix = (
            nn.Linear(WIDTH, WIDTH),
            nn.Linear(WIDTH, 2 * WIDTH),
            nn.Linear(WIDTH, WIDTH),
        )
        self.feed = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.GELU(), nn.Linear(2 * WIDTH, WIDTH))
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(3))
        self.dropout = nn.Dropout(0.1)

    def forward(self, state: Tensor, memory: Tensor, future: Tensor, padding: Tensor) -> Tensor:
        queries, keys, values = self.own(self.norms[0](state)).chunk(3, -1)
        state = state + self.own_mix(attend(queries, keys, values, future, HEADS))
        keys, values = self.question(memory).chunk(2, -1)
        state = state + self.dropout(self.mix(attend(self.query(self.norms[1](state)), keys, values, padding, HEADS)))
        return state + self.dropout(self.feed(self.norms[2](state)))


class Decoder(nn.Module):
    """Symbols are the keywords, then the question's mentions. One question may serve a whole batch of plans."""

    def __init__(self, keywords: int) -> None:
        super().__init__()
        self.keywords = nn.Parameter(0.5 * randn(keywords, WIDTH))
        self.places = nn.Parameter(0.3 * randn(MAX_PLAN, WIDTH))
        self.layers = nn.ModuleList(DecoderLayer() for _ in range(LAYERS))
        self.norm = nn.LayerNorm(WIDTH)
        self.emit, self.point, self.reuse = nn.Linear(WIDTH, keywords), nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, 1)

    def forward(self, memory: Tensor, pieces: Tensor, mentions: Tensor, plan: Tensor) -> Tensor:
        """The log-probability of the symbol after each of the plan's."""
        count, pointed = len(self.keywords), mentions @ memory
        chosen = (plan[..., None] == arange(count + mentions.shape[1])).float()
        steps = arange(plan.shape[1])
        state = chosen[..., :count] @ self.keywords + chosen[..., count:] @ pointed + self.places[steps]
        future, padding = (steps > steps[:, None]) * HIDDEN, (pieces == 0)[:, None, None] * HIDDEN
        for layer in self.layers:
            state = layer(state, memory, future, padding)
        state = self.norm(state)
        used = chosen[..., count:].cumsum(1).clamp(max=1)
        pointing = self.point(state) @ pointed.transpose(1, 2) * WIDTH**-0.5 + 4 * used * self.reuse(state)
        absent = (mentions.sum(-1) == zeros(1))[:, None] * HIDDEN
        return cat([self.emit(state), pointing + absent], -1).float().log_softmax(-1)
