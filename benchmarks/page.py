"""A person at the web app, without the browser."""

import json
import uuid

import httpx2


class Person(httpx2.Client):
    def __init__(self, address: str) -> None:
        super().__init__(base_url=address, timeout=120, trust_env=False)
        self.window = uuid.uuid4().hex  # Gradio's session lasts while a page is open
        events = self.get("/config").json()["dependencies"]
        self.event = next(event["id"] for event in events if event["backend_fn"] and len(event["inputs"]) == 2)

    def ask(self, question: str, conversation: str | None = None) -> str:
        """Sends what the chat page sends, and returns the answer's HTML."""
        conversation = conversation or uuid.uuid4().hex
        body = {"data": [question, conversation], "fn_index": self.event, "session_hash": self.window}
        _header, reply = self.post("/gradio_api/run/predict", json=body).raise_for_status().json()["data"]
        return json.loads(reply)[-1]["content"][0]["text"]
