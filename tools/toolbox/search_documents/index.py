"""An in-memory index of passages: Chroma for meaning, SQLite's BM25 for words, and their ranks fused."""

import re
import sqlite3
import threading
import tomllib
import uuid
import weakref
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from pathlib import Path

import chromadb
import numpy as np
from chromadb.config import Settings
from numpy.typing import NDArray

from churn_engine.embedding import Embedder
from tools.access.passages import Passage

CANDIDATES = 30
RANK_DAMPING = 10
REMEMBERED_TEXTS = 256
STOP_WORD_WEIGHT = 0.1
_WORDS = tomllib.loads((files("prompts") / "search_words.toml").read_text(encoding="utf-8"))
STOP_WORDS = frozenset(_WORDS["ignored"].split())
SYNONYMS = _WORDS["synonyms"]
# In memory, since Chroma has no read-only mode. Made on import, since threads that start it together all fail.
# `Settings()` would obey the environment and a .env file, which can name a remote server even for this client.
_CHROMA = chromadb.EphemeralClient(Settings.model_construct(anonymized_telemetry=False))


@dataclass(frozen=True)
class Hit:
    passage: Passage
    similarity: float  # cosine with the query
    prominence: float  # by how much that exceeds what a tenth of all passages reach, as many do for a vague query
    coverage: float  # the share of the query's words that it holds, the rarer counting more


class Index:
    def __init__(
        self, documents: Sequence[list[Passage]], wording: Callable[[Passage], str], embedder: Embedder, cache: Path
    ) -> None:
        """`wording` gives the text that stands for a passage's meaning."""
        self._passages = [passage for document in documents for passage in document]
        self._embedder = embedder
        self._vectors = np.concatenate([embedder.vectors([*map(wording, document)], cache) for document in documents])
        self._passages_with = Counter(token for each in self._passages for token in {*embedder.tokens(wording(each))})
        self._vector = lru_cache(REMEMBERED_TEXTS)(embedder.vector)
        self._token_vectors = lru_cache(REMEMBERED_TEXTS)(lambda text: embedder.token_vectors(text)[1:-1])
        # A wide search makes the approximate index exact at this size, so that replay finds the same passages.
        self._collection = _CHROMA.create_collection(
            uuid.uuid4().hex, embedding_function=None, configuration={"hnsw": {"space": "cosine", "ef_search": 2000}}
        )
        weakref.finalize(self, _CHROMA.delete_collection, self._collection.name).atexit = False
        ids, batch = [str(at) for at in range(len(self._passages))], _CHROMA.get_max_batch_size()
        for start in range(0, len(ids), batch):
            self._collection.add(ids[start : start + batch], self._vectors[start : start + batch])
        self._lock = threading.Lock()
        self._words = sqlite3.connect(":memory:", check_same_thread=False)
        self._words.execute("CREATE VIRTUAL TABLE passages USING fts5(place, text, tokenize = 'porter unicode61')")
        rows = [(at, passage.place, passage.text) for at, passage in enumerate(self._passages)]
        self._words.executemany("INSERT INTO passages (rowid, place, text) VALUES (?, ?, ?)", rows)

    def search(self, query: str) -> tuple[list[Hit], list[str]]:
        """The nearest passages, best first, and the query's words that no document holds."""
        words, vector = _keywords(query), self._vector(query)
        similarity = self._vectors @ vector
        nearest = map(int, self._collection.query(vector, n_results=CANDIDATES, include=[])["ids"][0])
        fused: Counter[int] = Counter()
        for ranking in (sorted(nearest, key=lambda at: (-similarity[at], at)), self._holding(words)[:CANDIDATES]):
            fused.update({at: 1 / (RANK_DAMPING + rank) for rank, at in enumerate(ranking)})
        holders = {word: set(self._holding([word])) for word in words}
        rarity = {word: self._rarity(len(found)) for word, found in holders.items()}
        total, usual = sum(rarity.values()) or 1, np.quantile(similarity, 0.9)
        coverage = {at: sum(rarity[word] for word in words if at in holders[word]) / total for at in fused}
        hits = [
            Hit(self._passages[at], similarity[at], similarity[at] - usual, coverage[at])
            for at, _ in fused.most_common()
        ]
        return hits, [word for word in words if not holders[word]]

    def similarity(self, first: str, second: str) -> float:
        return float(self._vector(first) @ self._vector(second))

    def token_directions(self, text: str) -> NDArray[np.float32]:
        vectors = self._token_vectors(text)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def token_weights(self, query: str) -> NDArray[np.float64]:
        """More for a token that the model finds telling and that few passages hold; little for a way of asking."""
        tokens = self._embedder.tokens(query)[1:-1]
        telling = np.square(self._token_vectors(query)).sum(axis=1)
        rarity = [self._rarity(self._passages_with[token]) for token in tokens]
        in_keyword = np.isin(tokens, self._embedder.tokens(" ".join(_keywords(query))))
        return np.asarray(telling * rarity * np.where(in_keyword, 1, STOP_WORD_WEIGHT))

    def _rarity(self, holders: int) -> float:
        return float(np.log(1 + len(self._passages) / (1 + holders)))

    def _holding(self, words: list[str]) -> list[int]:
        """The passages with any of these words, by BM25. A word in a heading counts three times."""
        sql = "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, 3, 1), rowid"
        either = dict.fromkeys([*words, *(SYNONYMS[word] for word in words if word in SYNONYMS)])
        with self._lock:
            return [at for (at,) in self._words.execute(sql, [" OR ".join(f'"{word}"' for word in either) or '""'])]


def _keywords(query: str) -> list[str]:
    topic = re.sub("|".join(_WORDS["asking"]), "", query.lower())
    return [word for word in dict.fromkeys(re.findall(r"[^\W_]+", topic)) if word not in STOP_WORDS]
