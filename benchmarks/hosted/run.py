"""Puts the questions to a model whose replies are relayed by file: `python benchmarks/hosted/run.py BANK DEMO OUT`.

BANK and DEMO are workspaces, built from Churn_Modelling.csv and by `demo`. A server on loopback answers each request
with the conversation's next reply in replies.jsonl. Where there is none, the request is left in OUT/requests: add the
reply and run again. Finished conversations are in OUT/answers, and are not asked again.
"""

import json
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from assistant.assistant import Assistant
from churn_engine.workspace.workspace import Workspace

HERE = Path(__file__).absolute().parent
WAITING = "DECLINE: The reply is not written yet."


class Relay(BaseHTTPRequestHandler):
    """A reply is a text, or a list of [tool, arguments]."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        step = len(self.server.requests) - 1
        reply = self.server.replies[step] if step < len(self.server.replies) else WAITING
        body = json.dumps({"choices": [{"message": as_message(reply, step)}]}).encode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def as_message(reply, step):
    if isinstance(reply, str):
        return {"role": "assistant", "content": reply}
    functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in reply]
    calls = [{"id": f"{step}-{at}", "type": "function", "function": function} for at, function in enumerate(functions)]
    return {"role": "assistant", "tool_calls": calls}


def converse(relay, assistant, question, replies, out):
    relay.replies, relay.requests = [line["reply"] for line in replies if line["id"] == question["id"]], []
    conversation, answers = uuid.uuid4().hex, []
    for text in question["turns"]:
        answers.append(assistant.ask(text, conversation=conversation).model_dump(include={"status", "text"}))
        if len(relay.requests) > len(relay.replies):
            return write(out / "requests" / question["id"], relay.requests[-1])
    sent_back = sum(request["messages"][-1]["content"].startswith("That reply was not") for request in relay.requests)
    (out / "requests" / question["id"]).unlink(missing_ok=True)
    result = {
        "answers": answers,
        "sent_back": sent_back,
        "first_request": len(json.dumps(relay.requests[0], separators=(",", ":"))),
    }
    return write(out / "answers" / question["id"], question | result)


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value), encoding="utf-8")


def lines(name):
    return [json.loads(line) for line in (HERE / name).read_text(encoding="utf-8").splitlines()]


def main(bank, demo, out):
    with HTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        for question in lines("questions.jsonl"):
            if not (out / "answers" / question["id"]).exists():
                workspace = Workspace(bank if question["data"] == "bank" else demo)
                assistant = Assistant(workspace, "relayed", f"http://127.0.0.1:{relay.server_port}/v1")
                converse(relay, assistant, question, lines("replies.jsonl"), out)
        relay.shutdown()
    done = [json.loads(path.read_text(encoding="utf-8")) for path in out.glob("answers/*")]
    turns, sent_back = sum(len(each["answers"]) for each in done), sum(each["sent_back"] for each in done)
    print(f"{len(done)} conversations finished, with {turns} answers. {sent_back} replies were sent back.")
    print(f"The longest first request had {max((each['first_request'] for each in done), default=0):,} characters.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
