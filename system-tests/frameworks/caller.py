"""The conversation that both frameworks hold: a typed opening, a turn, a barge-in, a tool call."""

import asyncio
import time
from pathlib import Path

OPENING = "Wish me a good morning."
RATE = 24_000
BYTES_PER_MS = 48
FRAME_MS = 20
FRAME_BYTES = FRAME_MS * BYTES_PER_MS
# The simulated voice gives each sentence this much sound, and the tool's preamble more.
SENTENCE_MS = 500
PREAMBLE_MS = 3_000


class Caller:
    """Speaks recorded lines to a framework, which reports here what it made of the call."""

    def __init__(self, lines: Path) -> None:
        self.transcripts: list[str] = []
        self.cities: list[str] = []
        self.errors: list[str] = []
        self._lines = lines
        self._unsent = bytearray()
        self._next_frame_at = 0.0
        self._played = bytearray()
        self._playing = asyncio.Event()
        self._replies: asyncio.Queue[str] = asyncio.Queue()

    async def next_frame(self) -> bytes:
        """The microphone, which is always open."""
        self._next_frame_at = max(self._next_frame_at + FRAME_MS / 1000, time.monotonic())
        await asyncio.sleep(self._next_frame_at - time.monotonic())
        frame = self._unsent[:FRAME_BYTES].ljust(FRAME_BYTES, b"\0")
        del self._unsent[:FRAME_BYTES]
        return bytes(frame)

    def play(self, audio: bytes) -> None:
        self._played += audio
        self._playing.set()

    def replied(self, text: str) -> None:
        if text:
            self._replies.put_nowait(text.strip())

    async def converse(self) -> None:
        try:
            async with asyncio.timeout(90):
                for step in (self._opening, self._voice_turn, self._barge_in, self._tool_call):
                    await step()
                    print(step.__name__.strip("_"), "passed", flush=True)
        finally:
            print("transcripts:", self.transcripts, "errors:", self.errors, flush=True)
        assert not self.errors

    async def _opening(self) -> None:
        await self._expect("Good morning to you.")

    async def _voice_turn(self) -> None:
        self._say("greeting")
        await self._expect("Good morning to you.")
        self._check_sound(SENTENCE_MS)
        assert any("morning" in text.lower() for text in self.transcripts if text != OPENING)

    async def _barge_in(self) -> None:
        self._say("story")
        await self._playing.wait()
        self._say("greeting")
        story = await self._replies.get()
        # Told to its end, it has 120 sentences.
        assert story.startswith("Once") and story.count("river") < 60, story
        await self._expect("Good morning to you.")

    async def _tool_call(self) -> None:
        self._say("weather")
        await self._expect("Let me look that up.")
        await self._expect("It is sunny.")
        self._check_sound(PREAMBLE_MS + SENTENCE_MS)
        assert self.cities == ["Paris"], self.cities

    def _say(self, line: str) -> None:
        self._played.clear()
        self._playing.clear()
        self._unsent += (self._lines / f"{line}.pcm").read_bytes()

    async def _expect(self, text: str) -> None:
        reply = await self._replies.get()
        assert reply == text, reply

    def _check_sound(self, expected_ms: int) -> None:
        """Pipecat plays whole 40 ms chunks, and pads or drops the rest of each reply."""
        played_ms = len(self._played) // BYTES_PER_MS
        assert abs(played_ms - expected_ms) <= 80, played_ms
        assert self._played.count(0) < len(self._played) / 2, "the reply is silent"
