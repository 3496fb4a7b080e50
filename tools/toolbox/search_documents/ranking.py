"""Which of the index's hits answer a question, best first. Never choose a constant on the `final` questions."""

import re

import numpy as np

from tools.access.passages import Passage
from tools.toolbox.search_documents.index import Hit, Index

HITS_READ, MOST_CITED = 20, 5
PROMINENCE_WEIGHT, COVERAGE_WEIGHT = 0.7, 0.1
LOWEST_MERIT = 0.55  # of the best passage, or the documents are silent
MOST_BEHIND = 0.3  # how far short of the best a cited passage may fall
# These two only order the passages, since a fitting heading is no sign that the answer is under it.
HEADING_WEIGHT = 0.2
OPENING_BONUS = 0.1  # a section starts with its main point, and a table with its main row
PAPER_SECTION = "The paper's figures"
PAPER_WORDS = re.compile(r"\b(papers?|publi(shed|cation)|article|study|authors?|literature|verma|finnet)\b", re.I)


def answering(query: str, hits: list[Hit], index: Index) -> list[Passage]:
    if not PAPER_WORDS.search(query):  # the paper's accuracy must not pass for this model's
        hits = [hit for hit in hits if hit.passage.place != PAPER_SECTION]
    merits = _merits(query, hits[:HITS_READ], index)
    best = max(merits.values(), default=0)
    if best < LOWEST_MERIT:
        return []
    standing = {
        passage: merit + HEADING_WEIGHT * index.similarity(query, passage.place) + OPENING_BONUS * passage.opens_section
        for passage, merit in merits.items()
        if merit >= best - MOST_BEHIND
    }
    return sorted(standing, key=lambda passage: -standing[passage])[:MOST_CITED]


def _merits(query: str, hits: list[Hit], index: Index) -> dict[Passage, float]:
    """Each token of the query finds its nearest in the passage, as in ColBERT (Khattab and Zaharia, 2020)."""
    asked, weights = index.token_directions(query), index.token_weights(query)
    if not len(asked):
        return {}
    merits = {}
    for hit in hits:
        nearest = (asked @ index.token_directions(hit.passage.titled).T).max(axis=1)
        match = float(np.average(nearest, weights=weights))
        merits[hit.passage] = match + PROMINENCE_WEIGHT * hit.prominence + COVERAGE_WEIGHT * hit.coverage
    return merits


def as_first_released(hits: list[Hit]) -> list[Passage]:
    """Near in meaning, or sharing the question's rarer words, or a fair part of each."""
    return [hit.passage for hit in hits if hit.similarity + 0.4 * hit.coverage >= 0.52][:3]
