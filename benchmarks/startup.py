"""`--help` and a cold `ask`, beside importing the whole stack; and `demo`.

python benchmarks/startup.py [REPEATS [CLIENTS]]
"""

import sys
from tempfile import TemporaryDirectory

from measuring import CLI, PUBLIC, TABLES, command, report, typical

STACK = "import gradio, langchain.agents, langchain_openai, xgboost, sklearn, chromadb, pandas, duckdb"
QUESTIONS = {"a figure": "What is the churn rate by country?", "an explanation": "Why might client 15647311 leave?"}


def main(repeats: int = 5, clients: int = 3000) -> None:
    with TemporaryDirectory() as folder:
        command(*CLI, "build", PUBLIC / TABLES["bank"], "--workspace", folder)
        lines = {"importing the stack": (sys.executable, "-c", STACK), "--help": (*CLI, "--help")}
        lines |= {f"ask, {name}": (*CLI, "ask", text, "--workspace", folder) for name, text in QUESTIONS.items()}
        report("Starting", {name: typical([command(*words) for _ in range(repeats)]) for name, words in lines.items()})
        report(
            "The simulated bank", {"demo": command(*CLI, "demo", "--clients", clients, "--workspace", f"{folder}/demo")}
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
