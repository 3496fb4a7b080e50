"""Complaints grouped into topics, each named by its own words."""

import logging

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import normalize

from churn_engine.data.report import TableReport
from churn_engine.data.vocabulary import lists
from churn_engine.errors import UserError

GROUPED_TEXTS = 800  # the others join the topic whose words they share
MOST_TOPICS, TEXTS_PER_TOPIC = 10, 2
NAME_WORDS = 3
FEWEST_WRITERS = 3  # a word that fewer clients use may be someone's name
WORD_DIMENSIONS = 12
NEARLY_AS_GOOD = 0.9
OTHER = "other"
STOP_WORDS = sorted({*ENGLISH_STOP_WORDS - {"interest", "bill", "call"}, *lists("extract")["empty_words"]})


def with_topics(complaints: pd.DataFrame, model: str | None, seed: int, report: TableReport) -> pd.DataFrame:
    """By meaning where the embedding `model` can be had, and else by shared words."""
    texts = _plain(complaints["text"])
    distinct = texts[texts != ""].drop_duplicates().sort_values()
    chosen = distinct.sample(min(len(distinct), GROUPED_TEXTS), random_state=seed)
    groups = pd.Series(0, chosen.to_numpy())
    if len(chosen) >= 2 * TEXTS_PER_TOPIC and (vectors := _vectors(chosen, model, seed, report)) is not None:
        groups[:] = _clusters(vectors, seed)
    group = _extended(texts, groups)
    names = _names(texts, group, complaints["client_id"])
    return complaints.assign(topic=group.map(names).fillna(OTHER).astype("str"))


def with_known_topics(complaints: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """New complaints under a run's topics, which its models read. This needs no embedding model."""
    topics = known["topic"].set_axis(_plain(known["text"])).loc[lambda topics: ~topics.index.duplicated()]
    return complaints.assign(topic=_extended(_plain(complaints["text"]), topics).fillna(OTHER).astype("str"))


def _plain(texts: pd.Series) -> pd.Series:
    """Without addresses, dates and amounts, which tell texts apart and not their subjects."""
    return texts.fillna("").str.lower().str.replace(r"\S*[\d@]\S*", "", regex=True).str.strip()


def _vectorizer(texts: pd.Series) -> TfidfVectorizer | None:
    """None where the texts have no word of substance."""
    vectorizer = TfidfVectorizer(stop_words=STOP_WORDS, token_pattern=r"\b[^\W\d_]{3,}\b", sublinear_tf=True)
    return vectorizer.fit(texts) if any(map(vectorizer.build_analyzer(), texts)) else None


def _vectors(texts: pd.Series, model: str | None, seed: int, report: TableReport) -> np.ndarray | None:
    from churn_engine.embedding import embedder  # onnxruntime is slow to import

    try:
        logging.getLogger(__name__).info("Grouping the complaints into topics")
        return np.stack([embedder(model).vector(text) for text in texts])
    except UserError as error:
        report.warn(f"Topics were found from shared words, and not from meaning: {error}")
    if (vectorizer := _vectorizer(texts)) is None or (weights := vectorizer.transform(texts)).shape[1] < 3:
        return None
    dimensions = min(WORD_DIMENSIONS, min(weights.shape) - 1)
    return np.asarray(normalize(TruncatedSVD(dimensions, random_state=seed).fit_transform(weights)))


def _clusters(vectors: np.ndarray, seed: int) -> np.ndarray:
    """The fewest groups that stand apart nearly as well as any number does."""
    most = min(MOST_TOPICS, len(vectors) // TEXTS_PER_TOPIC, len(np.unique(vectors.round(4), axis=0)))
    tried = [KMeans(count, n_init=3, random_state=seed).fit_predict(vectors) for count in range(2, most + 1)]
    scores = [max(silhouette_score(vectors, labels), 0) for labels in tried]
    good = (labels for labels, score in zip(tried, scores, strict=True) if score >= NEARLY_AS_GOOD * max(scores))
    return next(good, np.zeros(len(vectors), int))


def _extended(texts: pd.Series, groups: pd.Series) -> pd.Series:
    """Each text's group: its own in `groups`, which is by text, or else the one whose words are nearest."""
    new = texts[~texts.isin(groups.index)].drop_duplicates()
    if len(new) and (vectorizer := _vectorizer(groups.index.to_series())):
        names, known = groups.unique(), vectorizer.transform(groups.index)
        centres = normalize(np.vstack([np.asarray(known[(groups == name).to_numpy()].mean(axis=0)) for name in names]))
        nearness = vectorizer.transform(new) @ centres.T
        nearest = pd.Series(names[nearness.argmax(axis=1)], new.to_numpy())
        groups = pd.concat([groups, nearest[nearness.max(axis=1) > 0]])
    return texts.map(groups)


def _names(texts: pd.Series, group: pd.Series, client_ids: pd.Series) -> dict[float, str]:
    """The words that are common in a group and rare outside it."""
    if (vectorizer := _vectorizer(texts)) is None:
        return {}
    used = pd.DataFrame({"group": group, "client": client_ids, "word": texts.map(vectorizer.build_analyzer())})
    writers = used.explode("word").dropna().drop_duplicates().groupby(["group", "word"]).size()
    writers = writers[writers >= FEWEST_WRITERS]
    weight = (writers**3 / writers.groupby("word").transform("sum") ** 2).sort_values(ascending=False, kind="stable")
    names = {}
    for number, members in weight.groupby("group"):
        words = members.index.get_level_values("word").to_series()
        names[number] = ", ".join(words[~words.str[:5].str.rstrip("s").duplicated()][:NAME_WORDS])
    return names
