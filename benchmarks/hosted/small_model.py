"""Puts a seeded sample of a question set to a model on a server of your own, through the command line.

    python benchmarks/hosted/small_model.py QUESTIONS WORKSPACE OUT.jsonl --model NAME --base-url URL

QUESTIONS is a file whose folder holds check.py, which judges the answers. WORKSPACE is built from Churn_Modelling.csv;
on a slow machine, raise its `timeout_seconds`. Each result is added to OUT as it comes, and a second run goes on from
there. The conditions of each call are printed beside the question, to be read for any that the model invented.
With --calls-only, a turn ends at its first result, in the tool's own words: on a CPU, that is ten times as quick.
"""

import argparse
import json
import random
import runpy
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.request import Request, urlopen

import duckdb

SAMPLE, SEED = 30, 0
COMMAND = [sys.executable, "-m", "assistant"]
FELL_BACK = "so the embedded planner answered"
MARKED = "Chosen by the model"


class CallsOnly(BaseHTTPRequestHandler):
    """Passes a request on to the model, unless it holds a result to be worded."""

    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"]))
        if json.loads(request)["messages"][-1]["content"].startswith('{"T'):
            reply = json.dumps({"choices": [{"message": {"role": "assistant", "content": "{T1}"}}]}).encode()
        else:
            reply = urlopen(Request(f"{self.server.base_url}/chat/completions", request)).read()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


def relayed(base_url):
    relay = HTTPServer(("127.0.0.1", 0), CallsOnly)
    relay.base_url = base_url
    threading.Thread(target=relay.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{relay.server_port}/v1"


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()] if path.exists() else []


def answers(questions, options, folder):
    """From one process, as they come."""
    batch = folder / "batch.jsonl"
    batch.write_text("".join(json.dumps({"turns": each["turns"]}) + "\n" for each in questions), encoding="utf-8")
    model = ["--model", options.model, "--base-url", options.base_url]
    ask = [*COMMAND, "ask", "--workspace", options.workspace, "--batch", batch, *model]
    with subprocess.Popen(ask, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield from map(json.loads, process.stdout)


def put(questions, options, folder):
    check = runpy.run_path(str(options.questions.with_name("check.py")))
    export, db = folder / "scores.parquet", duckdb.connect()
    subprocess.run([*COMMAND, "export", "--workspace", options.workspace, export], check=True)
    db.read_parquet(str(export)).create("scores")
    for question, answer in zip(questions, answers(questions, options, folder), strict=True):
        expected = check["on_current_clients"](question["expect"], check["CURRENT"]["bank"])
        verdict = "fell back" if FELL_BACK in answer["text"] else check["judge"](expected, answer, db)
        with options.out.open("a", encoding="utf-8") as out:
            print(json.dumps(question | {"verdict": verdict, "answer": answer}), file=out)


def report(results):
    for result in results:
        answer = result["answer"]
        print(f"{result['verdict']:10} {' / '.join(result['turns'])}")
        if result["verdict"] != "fell back":
            for reading in dict.fromkeys(item["understood"] for item in answer["evidence"]):
                print(f"{'marked' if MARKED in answer['text'] else '':10} {reading}")
    print(f"{len(results)} of {SAMPLE} finished:", dict(Counter(result["verdict"] for result in results)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("questions", "workspace", "out"):
        parser.add_argument(name, type=Path)
    for name in ("--model", "--base-url"):
        parser.add_argument(name, required=True)
    parser.add_argument("--calls-only", action="store_true")
    options = parser.parse_args()
    options.base_url = relayed(options.base_url) if options.calls_only else options.base_url
    sample = random.Random(SEED).sample([each for each in lines(options.questions) if each["data"] == "bank"], SAMPLE)
    finished = {result["id"] for result in lines(options.out)}
    if remaining := [question for question in sample if question["id"] not in finished]:
        with tempfile.TemporaryDirectory() as folder:
            put(remaining, options, Path(folder))
    report(lines(options.out))


if __name__ == "__main__":
    main()
