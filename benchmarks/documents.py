"""How often the document search cites the right section, and is silent where there is none.

python -m benchmarks.documents WORKSPACE [tuning], on a workspace that `demo` built.
"""

import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import yaml

from churn_engine.workspace.workspace import Workspace
from tools.toolbox.search_documents import _index, index, search_documents
from tools.view import View


def queries(name: str) -> dict[str, list[str]]:
    sets = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    return dict(sets[name])


def outcomes(view: View, questions: dict[str, list[str]], *, rerank: bool = True) -> Counter[str]:
    counts: Counter[str] = Counter()
    for query, sections in questions.items():
        rows = search_documents.run(view, search_documents.given(query, rerank))[0].rows
        right = [_is_among(sections, str(document), str(place)) for _, document, place, _ in rows]
        if not sections:
            counts["unanswerable, quoted" if rows else "unanswerable, silent"] += 1
        elif any(right):
            counts["quoted" if right[0] else "cited second or third"] += 1
        else:
            counts["only other passages" if rows else "silent"] += 1
    return counts


def _is_among(sections: list[str], document: str, place: str) -> bool:
    pairs = (section.split(":") for section in sections)
    return any(name in document and heading.lower() in place.lower() for name, heading in pairs)


def main(folder: str, name: str = "held_out") -> None:
    view, questions = View.now(Workspace(Path(folder))), queries(name)
    print("As shipped:", outcomes(view, questions))
    print("Without reranking:", outcomes(view, questions, rerank=False))
    _index.cache_clear()
    with patch.dict(index.TOPICS, clear=True):
        print("Without topics:", outcomes(view, questions))


if __name__ == "__main__":
    main(*sys.argv[1:])
