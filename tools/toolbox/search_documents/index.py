"""An in-memory index of passages: Chroma for meaning, SQLite's BM25 for words, and their ranks fused."""

import re
import sqlite3
import threading
import tomllib
import uuid
import weakref
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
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
_WORDS = tomllib.loads((files("prompts") / "search_words.toml").read_text(encoding="utf-8"))
STOP_WORDS = frozenset(_WORDS["ignored"].split())
SYNONYMS = _WORDS["synonyms"]
TOPICS = tomllib.loads((files("prompts") / "search_topics.toml").read_text(encoding="utf-8"))
# In memory, since Chroma has no read-only mode. Made on import, since threads that start it together all fail.
# `Settings()` would obey the environment and a .env file, which can name a remote server even for this client.
_CHROMA = chromadb.EphemeralClient(Settings.model_construct(anonymized_telemetry=False))


@dataclass(frozen=True)
class Hit:
    passage: Passage
    similarity: float  # cosine with the query
    coverage: float  # the share of the query's words that it holds, the rarer counting more
    topicality: float  # the highest cosine of the query with a topic of the section that it opens, or 0
    retrieved: bool  # by its own text, and not only by its topics


class Index:
    def __init__(self, documents: Sequence[list[Passage]], embedder: Embedder, cache_folder: Path) -> None:
        self._passages = [passage for document in documents for passage in document]
        self._embedder = embedder
        self._vectors = np.concatenate(
            [embedder.vectors([passage.searched for passage in document], cache_folder) for document in documents]
        )
        self._topics = _topic_vectors(self._passages, embedder, cache_folder)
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
        """The nearest passages, best first, then others with topics; and the query's words that no document holds."""
        topic = re.sub("|".join(_WORDS["asking"]), "", query.lower())
        words = [word for word in dict.fromkeys(re.findall(r"[^\W_]+", topic)) if word not in STOP_WORDS]
        vector = self._embedder.vector(query)
        similarity = self._vectors @ vector
        nearest = map(int, self._collection.query(vector, n_results=CANDIDATES, include=[])["ids"][0])
        fused: Counter[int] = Counter()
        for ranking in (sorted(nearest, key=lambda at: (-similarity[at], at)), self._holding(words)[:CANDIDATES]):
            fused.update({at: 1 / (RANK_DAMPING + rank) for rank, at in enumerate(ranking)})
        holders = {word: set(self._holding([word])) for word in words}
        rarity = {word: np.log(1 + len(self._passages) / (1 + len(found))) for word, found in holders.items()}
        total = sum(rarity.values()) or 1
        topicality = {at: float((topics @ vector).max()) for at, topics in self._topics.items()}
        hits = [
            Hit(
                self._passages[at],
                similarity[at],
                sum(rarity[word] for word in words if at in holders[word]) / total,
                topicality.get(at, 0),
                at in fused,
            )
            for at in dict(fused.most_common()) | topicality
        ]
        return hits, [word for word in words if not holders[word]]

    def _holding(self, words: list[str]) -> list[int]:
        """The passages with any of these words, by BM25. A word in a heading counts three times."""
        sql = "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, 3, 1), rowid"
        either = dict.fromkeys([*words, *(SYNONYMS[word] for word in words if word in SYNONYMS)])
        with self._lock:
            return [at for (at,) in self._words.execute(sql, [" OR ".join(f'"{word}"' for word in either) or '""'])]


def _topic_vectors(passages: list[Passage], embedder: Embedder, cache_folder: Path) -> dict[int, NDArray[np.float32]]:
    """By the position of a section's first passage."""
    first: dict[tuple[str, str], int] = {}
    for at, passage in enumerate(passages):
        first.setdefault((passage.document, passage.place), at)
    return {
        at: embedder.vectors(topics, cache_folder)
        for (document, place), at in first.items()
        if (topics := TOPICS.get(document, {}).get(place))
    }
