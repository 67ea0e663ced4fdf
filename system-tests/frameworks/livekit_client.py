"""Holds a conversation through LiveKit's RealtimeModel, and exits 0 if it went well.

Usage: livekit_client.py BASE_URL FOLDER, where FOLDER holds the caller's lines. FrameworksTest
runs it. The session has its own microphone and speaker, so it needs no LiveKit server.
"""

import asyncio
import logging
import sys
import time
from pathlib import Path

from caller import OPENING, RATE, Caller
from livekit import rtc
from livekit.agents import Agent, AgentSession, ConversationItemAddedEvent, function_tool
from livekit.agents.llm import ChatMessage
from livekit.agents.voice import io
from livekit.plugins import openai


class Microphone(io.AudioInput):
    def __init__(self, caller: Caller) -> None:
        super().__init__(label="caller")
        self._caller = caller

    async def __anext__(self) -> rtc.AudioFrame:
        audio = await self._caller.next_frame()
        return rtc.AudioFrame(audio, RATE, 1, len(audio) // 2)


class Speaker(io.AudioOutput):
    """Plays each frame as it comes, so that a reply has finished once it is flushed."""

    def __init__(self, caller: Caller) -> None:
        super().__init__(label="caller", capabilities=io.AudioOutputCapabilities(pause=False))
        self._caller = caller
        self._played_secs = 0.0

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)
        if not self._played_secs:
            self.on_playback_started(created_at=time.time())
        self._played_secs += frame.duration
        self._caller.play(bytes(frame.data))

    def flush(self) -> None:
        super().flush()
        self._finish(interrupted=False)

    def clear_buffer(self) -> None:
        self._finish(interrupted=True)

    def _finish(self, *, interrupted: bool) -> None:
        played_secs, self._played_secs = self._played_secs, 0.0
        if played_secs:
            self.on_playback_finished(playback_position=played_secs, interrupted=interrupted)


async def main(base_url: str, lines: str) -> None:
    caller = Caller(Path(lines))

    @function_tool
    async def get_weather(city: str) -> str:
        """The weather in a city."""
        caller.cities.append(city)
        return "sunny"

    def on_item(event: ConversationItemAddedEvent) -> None:
        item = event.item
        if isinstance(item, ChatMessage) and item.role == "user":
            caller.transcripts.append(item.text_content or "")
        elif isinstance(item, ChatMessage):
            caller.replied(item.text_content or "")

    model = openai.realtime.RealtimeModel(base_url=base_url, api_key="test-key")
    session: AgentSession[None] = AgentSession(
        llm=model,
        vad=None,
        turn_handling={"turn_detection": "realtime_llm"},
        # Otherwise it mutes the caller for the first 3 s of the agent's speech.
        aec_warmup_duration=None,
    )
    session.input.audio = Microphone(caller)
    session.output.audio = Speaker(caller)
    session.on("conversation_item_added", on_item)
    session.on("error", lambda event: caller.errors.append(str(event.error)))
    async with model, session:
        await session.start(Agent(instructions="Be brief.", tools=[get_weather]), record=False)
        session.generate_reply(user_input=OPENING)
        await caller.converse()


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO)
    asyncio.run(main(*sys.argv[1:]))
