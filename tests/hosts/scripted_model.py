"""A model on loopback that follows a script, in each of the dialects that the hosts speak."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Use(NamedTuple):
    """A step that calls a tool. A step that is a string is said, which ends the model's turn."""

    tool: str
    arguments: dict | str
    namespace: str | None = None


class ScriptedModel(ThreadingHTTPServer):
    """It is the hosts' proxy as well, and refuses, so that nothing they try leaves the machine."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.requests = []
        self.asides = {}
        """The answer to each task of a subagent that runs beside the script."""
        self.asides_given = 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def news(self, number):
        """What the host sent with this request and not with the one before."""
        before = self._history(number - 1) if number else []
        return "\n".join(_strings(self._history(number)[len(before) :]))

    def _history(self, number):
        body = self.requests[number]
        return body.get("messages") or body.get("input") or body["contents"]

    def next_step(self, body):
        if not body.get("tools"):
            return "An aside, such as a title for the session."
        for task, answer in self.asides.items():
            if task in _strings(body):
                self.asides_given += 1
                return answer
        self.requests.append(body)
        step = self.script.pop(0) if self.script else "Past the end of the script."
        return step() if callable(step) else step


def _strings(value):
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings(inner)
    elif isinstance(value, str):
        yield value


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = self.path.partition("?")[0]
        dialect = next((each for end, each in _DIALECTS.items() if route.endswith(end)), None)
        if dialect is None:
            self.send_error(404)
            return
        step = self.server.next_step(json.loads(content))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(step, f"call_{len(self.server.requests)}"):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass


def _chat_completions(step, call_id):
    if isinstance(step, Use):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": call_id, "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, reason = {"content": step}, "stop"
    yield {"choices": [{"index": 0, "delta": delta}]}
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}


def _messages(step, call_id):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "scripted"}
    if isinstance(step, Use):
        block = {"type": "tool_use", "id": call_id, "name": step.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    reason = "tool_use" if isinstance(step, Use) else "end_turn"
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(step, call_id):
    if not isinstance(step, Use):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(step.arguments, str):
        item = {"type": "custom_tool_call", "input": step.arguments}
    else:
        item = {"type": "function_call", "arguments": json.dumps(step.arguments)}
    if isinstance(step, Use):
        item |= {"call_id": call_id, "name": step.tool, "namespace": step.namespace}
    yield {"type": "response.created", "response": {"id": call_id}}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {"id": call_id}}


def _generate_content(step, call_id):
    part = {"text": step}
    if isinstance(step, Use):
        part = {"functionCall": {"name": step.tool, "args": step.arguments}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


_DIALECTS = {
    "/chat/completions": _chat_completions,
    "/messages": _messages,
    "/responses": _responses,
    ":streamGenerateContent": _generate_content,
}
