"""Holds one conversation through the official `openai` SDK, and exits 0 if it went as it should.

Usage: openai_python.py BASE_URL SCENARIO FOLDER, where FOLDER holds the caller's lines as 24 kHz
PCM. StockSdksTest runs it.
"""

import asyncio
import base64
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from openai import AsyncOpenAI
from openai.resources.realtime.realtime import AsyncRealtimeConnection

BYTES_PER_MS = 48
FRAME_MS = 20
FRAME_BYTES = FRAME_MS * BYTES_PER_MS
# What a client still holds in its playback buffer when it is told of a barge-in.
UNPLAYED_MS = 400
WEATHER_TOOL: Any = {
    "type": "function",
    "name": "get_weather",
    "description": "The weather in a city.",
    "parameters": {"type": "object", "properties": {"city": {"type": "string"}}},
}


class Caller:
    """Keeps a microphone open, and checks each event against the SDK's own types."""

    def __init__(self, connection: AsyncRealtimeConnection, lines: Path) -> None:
        self.connection = connection
        self.lines = lines
        self.unsent = bytearray()
        self.received_ms: Counter[str] = Counter()
        self.transcripts: list[str] = []
        self.speech_starts = 0

    def say(self, line: str) -> None:
        self.unsent += (self.lines / f"{line}.pcm").read_bytes()

    async def run_microphone(self) -> None:
        while True:
            frame = self.unsent[:FRAME_BYTES].ljust(FRAME_BYTES, b"\0")
            del self.unsent[:FRAME_BYTES]
            await self.connection.input_audio_buffer.append(audio=base64.b64encode(frame).decode())
            await asyncio.sleep(FRAME_MS / 1000)

    async def until(self, wanted: str) -> Any:
        while True:
            raw = await self.connection.recv_bytes()
            event: Any = self.connection.parse_event(raw)
            # The SDK builds its events without validating them.
            type(event).model_validate_json(raw, strict=True)
            assert event.type != "error", event
            if event.type == "response.output_audio.delta":
                self.received_ms[event.item_id] += (
                    len(base64.b64decode(event.delta)) // BYTES_PER_MS
                )
            elif event.type == "conversation.item.input_audio_transcription.completed":
                self.transcripts.append(event.transcript)
            elif event.type == "input_audio_buffer.speech_started":
                self.speech_starts += 1
            if event.type == wanted:
                return event

    async def answer(self) -> str:
        """Waits for a spoken reply to finish, and returns its words."""
        response = (await self.until("response.done")).response
        assert response.status == "completed", response
        assert self.received_ms[response.output[0].id] > 0
        return str(response.output[0].content[0].transcript)


async def voice_turn(caller: Caller) -> None:
    caller.say("greeting")
    assert await caller.answer() == "Good morning to you."
    assert "morning" in caller.transcripts[0].lower(), caller.transcripts


async def barge_in(caller: Caller) -> None:
    caller.say("story")
    story = (await caller.until("response.output_audio.delta")).item_id
    caller.say("greeting")
    await caller.until("input_audio_buffer.speech_started")
    await caller.connection.conversation.item.truncate(
        item_id=story, content_index=0, audio_end_ms=caller.received_ms[story]
    )
    cut = (await caller.until("response.done")).response
    assert (cut.status, cut.status_details.reason) == ("cancelled", "turn_detected"), cut
    received_ms = caller.received_ms[story]

    assert (await caller.until("conversation.item.truncated")).item_id == story
    assert await caller.answer() == "Good morning to you."
    assert caller.received_ms[story] == received_ms, "the story went on after its end"


async def late_barge_in(caller: Caller) -> None:
    """Cuts in during the second sentence, and writes down how much of the story it had played."""
    caller.say("story")
    story = (await caller.until("response.output_audio.delta")).item_id
    while caller.received_ms[story] < 2000:
        await caller.until("response.output_audio.delta")
    caller.say("greeting")
    await caller.until("input_audio_buffer.speech_started")
    heard_ms = caller.received_ms[story] - UNPLAYED_MS
    await caller.connection.conversation.item.truncate(
        item_id=story, content_index=0, audio_end_ms=heard_ms
    )
    assert (await caller.until("response.done")).response.status == "cancelled"
    assert await caller.answer() == "Good morning to you."
    assert caller.transcripts == ["Please tell me a story.", "Good morning everyone."]
    (caller.lines / "heard-ms.txt").write_text(str(heard_ms))


async def backchannel(caller: Caller) -> None:
    caller.say("fable")
    fable = (await caller.until("response.output_audio.delta")).item_id
    caller.say("agreement")
    assert (await caller.answer()).count("river") == 8
    assert caller.received_ms[fable] == 8 * 500, caller.received_ms

    caller.say("greeting")
    assert await caller.answer() == "Good morning to you."
    assert caller.speech_starts == len(caller.transcripts) == 2, caller.transcripts


async def tool_call(caller: Caller) -> None:
    caller.say("weather")
    preamble = (await caller.until("response.content_part.added")).item_id
    call = await caller.until("response.function_call_arguments.done")
    ms_at_call = caller.received_ms[preamble]
    assert (call.name, json.loads(call.arguments)) == ("get_weather", {"city": "Paris"}), call
    await caller.connection.conversation.item.create(
        item={"type": "function_call_output", "call_id": call.call_id, "output": "sunny"}
    )
    await caller.connection.response.create()

    assert await caller.answer() == "Let me look that up."
    assert ms_at_call < 3000 <= caller.received_ms[preamble], (ms_at_call, caller.received_ms)
    assert await caller.answer() == "It is sunny."


async def with_client_secret(backend: AsyncOpenAI, lines: Path) -> None:
    secret = await backend.realtime.client_secrets.create(
        expires_after={"anchor": "created_at", "seconds": 120},
        session={
            "type": "realtime",
            "instructions": "Be brief.",
            "tools": [WEATHER_TOOL],
            "audio": {"input": {"transcription": {"model": "gpt-4o-mini-transcribe"}}},
        },
    )
    type(secret).model_validate_json(secret.to_json(), strict=True)
    page = AsyncOpenAI(base_url=backend.base_url, api_key=secret.value)
    async with page.realtime.connect(model="gpt-realtime") as connection:
        caller = Caller(connection, lines)
        session = (await caller.until("session.created")).session
        assert (session.instructions, session.tools[0].name) == ("Be brief.", "get_weather")
        microphone = asyncio.create_task(caller.run_microphone())
        await voice_turn(caller)
        microphone.cancel()


async def main(base_url: str, scenario: str, lines: str) -> None:
    scenarios = {
        "voice-turn": voice_turn,
        "barge-in": barge_in,
        "late-barge-in": late_barge_in,
        "backchannel": backchannel,
        "tool-call": tool_call,
    }
    client = AsyncOpenAI(base_url=base_url, api_key="test-key")
    if scenario == "client-secret":
        await with_client_secret(client, Path(lines))
        return
    async with client.realtime.connect(model="gpt-realtime") as connection:
        caller = Caller(connection, Path(lines))
        await connection.session.update(
            session={
                "type": "realtime",
                "instructions": "Be brief.",
                "tools": [WEATHER_TOOL],
                "audio": {"input": {"transcription": {"model": "gpt-4o-mini-transcribe"}}},
            }
        )
        await caller.until("session.updated")
        microphone = asyncio.create_task(caller.run_microphone())
        await scenarios[scenario](caller)
        microphone.cancel()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
