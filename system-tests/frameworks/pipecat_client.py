"""Holds a conversation through Pipecat's OpenAIRealtimeLLMService, and exits 0 if it went well.

Usage: pipecat_client.py WS_URL FOLDER, where FOLDER holds the caller's lines. FrameworksTest runs
it.
"""

import asyncio
import sys
from pathlib import Path

from caller import OPENING, RATE, Caller
from pipecat.frames.frames import (
    ErrorFrame,
    InputAudioRawFrame,
    LLMRunFrame,
    OutputAudioRawFrame,
    StartFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineParams, PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import (
    AssistantTurnStoppedMessage,
    LLMContextAggregatorPair,
    UserTurnMessageAddedMessage,
)
from pipecat.services.llm_service import FunctionCallParams
from pipecat.services.openai.realtime import events
from pipecat.services.openai.realtime.llm import OpenAIRealtimeLLMService
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.base_transport import TransportParams
from pipecat.workers.runner import WorkerRunner


class Speaker(BaseOutputTransport):
    def __init__(self, caller: Caller) -> None:
        super().__init__(TransportParams(audio_out_enabled=True))
        self._caller = caller

    async def start(self, frame: StartFrame) -> None:
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def write_audio_frame(self, frame: OutputAudioRawFrame) -> bool:
        self._caller.play(frame.audio)
        await asyncio.sleep(frame.num_frames / RATE)
        return True


async def main(url: str, lines: str) -> None:
    caller = Caller(Path(lines))

    async def get_weather(params: FunctionCallParams, city: str) -> None:
        """The weather in a city."""
        caller.cities.append(city)
        await params.result_callback("sunny")

    llm = OpenAIRealtimeLLMService(
        base_url=url,
        api_key="test-key",
        settings=OpenAIRealtimeLLMService.Settings(
            system_instruction="Be brief.",
            session_properties=events.SessionProperties(
                audio=events.AudioConfiguration(
                    input=events.AudioInput(transcription=events.InputAudioTranscription())
                )
            ),
        ),
    )
    context = LLMContext([{"role": "user", "content": OPENING}], tools=[get_weather])
    user, assistant = LLMContextAggregatorPair(context)
    worker = PipelineWorker(
        Pipeline([user, llm, Speaker(caller), assistant]),
        params=PipelineParams(audio_in_sample_rate=RATE),
    )

    def on_transcript(_: object, message: UserTurnMessageAddedMessage) -> None:
        caller.transcripts.append(message.content)

    def on_reply(_: object, message: AssistantTurnStoppedMessage) -> None:
        caller.replied(message.content)

    def on_error(_: object, frame: ErrorFrame) -> None:
        caller.errors.append(frame.error)

    async def run_microphone() -> None:
        while not worker.has_finished():
            await worker.queue_frame(InputAudioRawFrame(await caller.next_frame(), RATE, 1))

    user.add_event_handler("on_user_turn_message_added", on_transcript)
    assistant.add_event_handler("on_assistant_turn_stopped", on_reply)
    worker.add_event_handler("on_pipeline_error", on_error)

    await worker.queue_frame(LLMRunFrame())
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(runner.run())
        tasks.create_task(run_microphone())
        await caller.converse()
        await runner.cancel()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
