"""An agent in Python: a chat completions endpoint that Antiphon uses as its language model.

    python3 docs/examples/agent.py 8000
    VOICEAGENT_LLM_BASE_URL=http://127.0.0.1:8000/v1 VOICEAGENT_LLM_CALL_CONTROL=true \\
        ./antiphon call --say "Hello there." --say "Goodbye."
"""

from __future__ import annotations

import json
import sys
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl

Json = dict[str, Any]


def respond(request: Json, metadata: dict[str, str]) -> Iterator[Json]:
    """Yields the reply in pieces. Each sentence is spoken as soon as it is complete."""
    messages: list[Json] = request["messages"]
    if messages and messages[-1]["role"] == "tool":
        yield {"content": "Goodbye."}  # The call ends once this has played.
        return
    heard = next((m["content"] for m in reversed(messages) if m["role"] == "user"), "")
    tools = {tool["function"]["name"] for tool in request.get("tools", [])}
    if "bye" in heard.lower() and "hang_up" in tools:
        function = {"name": "hang_up", "arguments": "{}"}
        call = {"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}
        yield {"tool_calls": [call]}
    else:
        yield {"content": f"Hello, {metadata.get('name', 'caller')}. "}
        yield {"content": f"You said {len(heard.split())} words."}


class ChatHandler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        if self.path != "/v1/chat/completions":
            self.send_error(404)
            return
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        metadata = dict(parse_qsl(self.headers.get("Antiphon-Call-Metadata", "")))
        self.log_message("call %s", self.headers.get("Antiphon-Call-Id", "unknown"))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        try:
            for delta in respond(request, metadata):
                self.send_event(json.dumps({"choices": [{"index": 0, "delta": delta}]}))
            self.send_event("[DONE]")
        except ConnectionError:
            pass  # The caller interrupted, so Antiphon dropped the request.

    def send_event(self, data: str) -> None:
        self.wfile.write(f"data: {data}\n\n".encode())


def main() -> None:
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 8000
    with ThreadingHTTPServer(("127.0.0.1", port), ChatHandler) as server:
        print(f"Listening on http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
