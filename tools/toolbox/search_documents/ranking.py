"""Which of the index's hits answer a question, best first. The constants were chosen on the `tuning` queries."""

import re
from pathlib import PurePosixPath

from tools.access.passages import Passage
from tools.toolbox.search_documents.cross_encoder import CrossEncoder
from tools.toolbox.search_documents.index import Hit

NEAREST_READ, TOPICAL_READ = 6, 3
COVERAGE_WEIGHT, RELEVANCE_WEIGHT = 0.1, 0.02
LOWEST_MERIT = 0.3
PAPER_SECTION = "The paper's figures"
PAPER_WORDS = re.compile(r"\b(papers?|publi(shed|cation)|article|study|authors?|literature|verma|finnet)\b", re.I)


def reranked(query: str, hits: list[Hit], reader: CrossEncoder) -> list[Passage]:
    """The cross-encoder is slow, so it reads only the likeliest hits."""
    if not PAPER_WORDS.search(query):  # the paper's accuracy must not pass for this model's
        hits = [hit for hit in hits if hit.passage.place != PAPER_SECTION]
    topical = sorted((hit for hit in hits if hit.topicality > LOWEST_MERIT), key=lambda hit: -hit.topicality)
    likeliest = dict.fromkeys([*hits[:NEAREST_READ], *topical[:TOPICAL_READ]])
    merits = {hit.passage: _merit(hit, reader.relevance(query, _titled(hit.passage))) for hit in likeliest}
    return sorted((passage for passage in merits if merits[passage] >= LOWEST_MERIT), key=lambda found: -merits[found])


def near(hits: list[Hit]) -> list[Passage]:
    """Without the cross-encoder: near in meaning, or sharing the question's rarer words, or a fair part of each."""
    return [hit.passage for hit in hits if hit.retrieved and hit.similarity + 0.4 * hit.coverage >= 0.52]


def _merit(hit: Hit, relevance: float) -> float:
    return max(hit.similarity, hit.topicality) + COVERAGE_WEIGHT * hit.coverage + RELEVANCE_WEIGHT * relevance


def _titled(passage: Passage) -> str:
    """A heading such as "Limits" says little without its document's name."""
    kind, _, name = passage.document.rpartition(":")
    title = re.sub(r"[-_]", " ", PurePosixPath(name).stem)
    return f"{title}{' model card' if kind == 'model card' else ''}: {passage.searched}"
