"""How often the document search cites the right passage, and is silent where there is none.

python -m benchmarks.documents WORKSPACE [tuning], on a workspace that `demo` built. It works on a copy.
"""

import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import yaml

from churn_engine.workspace.workspace import Workspace
from tools.toolbox.search_documents import search_documents
from tools.view import View

HERE = Path(__file__).parent


def outcomes(folder: Path, name: str = "final") -> Counter[str]:
    questions = yaml.safe_load((HERE / "documents.yaml").read_text(encoding="utf-8"))[name]
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(shutil.copytree(folder, Path(scratch, "workspace")))
        shutil.copytree(HERE / "policies", workspace.documents_folder, dirs_exist_ok=True)
        view = View.now(workspace)
        return Counter(_outcome(view, query, phrases) for query, phrases in questions.items())


def _outcome(view: View, query: str, phrases: list[str]) -> str:
    rows = search_documents.run(view, search_documents.given(query))[0].rows
    right = [any(phrase in str(passage) for phrase in phrases) for *_, passage in rows]
    if not phrases:
        return "unanswerable, quoted" if rows else "unanswerable, silent"
    for among, outcome in [(1, "quoted"), (3, "cited second or third"), (5, "cited fourth or fifth")]:
        if any(right[:among]):
            return outcome
    return "only other passages" if rows else "silent"


if __name__ == "__main__":
    for outcome, count in outcomes(Path(sys.argv[1]), *sys.argv[2:]).most_common():
        print(f"{count:3} {outcome}")
