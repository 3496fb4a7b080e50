"""`--help` and a cold `ask`, beside importing the whole stack; and `demo`: python benchmarks/startup.py"""

import sys
from tempfile import TemporaryDirectory

from measuring import CLI, PUBLIC, TABLES, command, report, typical

STACK = "import gradio, langchain.agents, langchain_openai, xgboost, sklearn, chromadb, pandas, duckdb"
QUESTIONS = {"a figure": "What is the churn rate by country?", "an explanation": "Why might client 15647311 leave?"}
REPEATS = 5

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        command(*CLI, "build", PUBLIC / TABLES["bank"], "--workspace", folder)
        lines = {"importing the stack": (sys.executable, "-c", STACK), "--help": (*CLI, "--help")}
        lines |= {f"ask, {name}": (*CLI, "ask", text, "--workspace", folder) for name, text in QUESTIONS.items()}
        report("Starting", {name: typical([command(*words) for _ in range(REPEATS)]) for name, words in lines.items()})
        report("The simulated bank", {"demo": command(*CLI, "demo", "--workspace", f"{folder}/demo")})
