"""Scripted models, in each protocol that a host speaks."""

import json
import threading

import httpx

from tests.support.loopback import Loopback


class ScriptedModel(Loopback):
    """It makes the tool calls in `script`, one (name, arguments) a reply, and then says `closing`."""

    closing = "Finished with the marmalade."

    def __init__(self):
        self.script = []
        self.requests = []
        self.requests_before_closing = 0
        self._arrival = threading.Condition()

    @property
    def heard(self):
        """Each request that offered tools, as text. The others are a host's own errands, such as a title."""
        return [json.dumps(body, ensure_ascii=False) for body in self.requests if body.get("tools")]

    def answer(self, request):
        if request.method != "POST" or not request.url.path.endswith(self.route):
            return httpx.Response(404)
        with self._arrival:
            self.requests.append(body := json.loads(request.content))
            number = f"n{len(self.requests)}"
            self._arrival.notify_all()
            call = self.script.pop(0) if self.script and body.get("tools") else None
            self._arrival.wait_for(lambda: call or len(self.heard) >= self.requests_before_closing, 60)
        stream = "".join(
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in self.events(number, call)
        )
        return httpx.Response(200, text=stream, headers={"Content-Type": "text/event-stream"})


class AnthropicModel(ScriptedModel):
    route = "/v1/messages"

    def events(self, number, call):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "stand-in"}
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": self.closing}
        if call:
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": call[0], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
        return [
            {"type": "message_start", "message": message | {"content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {
                "type": "message_delta",
                "delta": {"stop_reason": "tool_use" if call else "end_turn"},
                "usage": usage,
            },
            {"type": "message_stop"},
        ]


class ResponsesModel(ScriptedModel):
    route = "/responses"

    def events(self, number, call):
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": self.closing}],
        }
        if call:
            namespace, _, name = call[0].rpartition(".")
            item = {
                "type": "function_call",
                "call_id": number,
                "namespace": namespace or None,
                "name": name,
                "arguments": json.dumps(call[1]),
            }
        usage = {"input_tokens": 50_000, "output_tokens": 1, "total_tokens": 50_001}
        return [
            {"type": "response.created", "response": {"id": number}},
            {"type": "response.output_item.done", "item": item | {"id": f"item_{number}"}},
            {"type": "response.completed", "response": {"id": number, "usage": usage}},
        ]


class GeminiModel(ScriptedModel):
    route = ":streamGenerateContent"

    def answer(self, request):
        if request.url.path.endswith(":generateContent"):
            summary = {"text": "<state_snapshot>Some work was done.</state_snapshot>"}
            return httpx.Response(200, json=self._reply(summary))
        if request.url.path.endswith(":countTokens"):
            return httpx.Response(200, json={"totalTokens": 1})
        return super().answer(request)

    def events(self, number, call):
        return [
            self._reply(
                {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": self.closing}
            )
        ]

    def _reply(self, part):
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return {"candidates": [candidate], "usageMetadata": {"promptTokenCount": 50_000}}


class ChatModel(ScriptedModel):
    route = "/chat/completions"
    tokens_at_first = 1

    @property
    def tool_results(self):
        return [message["content"] for message in self.requests[-1]["messages"] if message["role"] == "tool"]

    def events(self, number, call):
        delta = {"content": self.closing}
        if call:
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            delta = {"tool_calls": [{"index": 0, "id": number, "type": "function", "function": function}]}
        ending = "tool_calls" if call else "stop"
        choice = {"index": 0, "delta": {"role": "assistant"} | delta, "finish_reason": ending}
        tokens = self.tokens_at_first if len(self.requests) == 1 else 1
        usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
        chunk = {"id": number, "object": "chat.completion.chunk", "model": "stand-in"}
        return [chunk | {"choices": [choice], "usage": usage}]
