"""Runs the streaming vendors' own SDKs against our simulators, and exits 0 if they agree.

Reads JSON from standard input: the simulators' `key` and URLs, speech for Deepgram, and messages
that our own adapters sent. VendorSdksTest runs it.
"""

import base64
import json
import sys
from typing import Any

from cartesia import Cartesia
from cartesia.types import GenerationRequest
from deepgram import DeepgramClient, DeepgramClientEnvironment
from deepgram.listen.v1.types import ListenV1Metadata, ListenV1Results
from elevenlabs.types import (
    AudioOutputMulti,
    CloseContext,
    FinalOutputMulti,
    InitializeConnectionMulti,
    SendTextMulti,
)
from pydantic import BaseModel
from websockets.sync.client import connect

WORDS = ["Good", "morning", "everyone."]
SPEECH_BYTES = len(WORDS) * 250 * 48


def check(model: type[BaseModel], message: Any, *, closed: bool = False) -> Any:
    """Validates a message, which the SDKs do not. If it is closed, all its fields must be known."""
    parsed = model.model_validate_json(json.dumps(message), strict=True)
    if closed:
        require_known_fields(parsed)
    return parsed


def require_known_fields(parsed: BaseModel) -> None:
    assert not parsed.model_extra, parsed
    for _, value in parsed:
        if isinstance(value, BaseModel):
            require_known_fields(value)


def as_sent(event: BaseModel) -> Any:
    return event.model_dump(mode="json", by_alias=True, exclude_unset=True)


def deepgram(key: str, url: str, speech: bytes, our_query: list[str]) -> None:
    environment = DeepgramClientEnvironment(
        base=url, production=url.replace("http", "ws"), agent=url, agent_rest=url
    )
    client = DeepgramClient(api_key=key, environment=environment, telemetry_opt_out=True)
    options: dict[str, Any] = {
        "model": "nova-3",
        "encoding": "linear16",
        "sample_rate": "16000",
        "channels": "1",
        "interim_results": "true",
        "punctuate": "true",
        "endpointing": "300",
        "language": "en",
        "keyterm": ["R&D", "good morning"],
    }
    assert set(our_query) == set(options), our_query
    with client.listen.v1.connect(**options) as socket:
        socket.send_keep_alive()
        socket.send_media(speech)
        socket.send_finalize()
        socket.send_close_stream()
        *results, last = [event for event in socket if isinstance(event, BaseModel)]
    check(ListenV1Metadata, as_sent(last))
    interim, final = (check(ListenV1Results, as_sent(each), closed=True) for each in results)
    assert (interim.is_final, final.is_final, final.from_finalize) == (False, True, True)
    assert [word.punctuated_word for word in final.channel.alternatives[0].words] == WORDS


def cartesia(key: str, url: str, ours: list[Any]) -> None:
    check(GenerationRequest, ours[0], closed=True)
    client = Cartesia(api_key=key, base_url=url, websocket_base_url=url.replace("http", "ws"))
    audio = b""
    words: list[str] = []
    with client.tts.websocket_connect() as socket:
        context = socket.context(
            model_id=ours[0]["model_id"],
            voice=ours[0]["voice"],
            output_format=ours[0]["output_format"],
            add_timestamps=True,
        )
        context.push("Good morning ")
        context.push("everyone.")
        context.no_more_inputs()
        for event in context.receive():
            check(type(event), as_sent(event), closed=True)
            assert event.type != "error", event
            if event.type == "chunk":
                audio += event.audio or b""
            elif event.type == "timestamps" and event.word_timestamps:
                words += event.word_timestamps.words
    assert (len(audio), words) == (SPEECH_BYTES, WORDS), (len(audio), words)


def elevenlabs(key: str, url: str, ours: list[Any]) -> None:
    """The SDK has the messages of this API, but no client for it."""
    models: list[type[BaseModel]] = [InitializeConnectionMulti, SendTextMulti, CloseContext]
    audio = b""
    chars: list[str] = []
    with connect(url.replace("http", "ws"), additional_headers={"xi-api-key": key}) as socket:
        for model, message in zip(models, ours, strict=True):
            socket.send(json.dumps(as_sent(check(model, message, closed=True))))
        while not (reply := json.loads(socket.recv(30))).get("isFinal"):
            chunk = check(AudioOutputMulti, reply)
            audio += base64.b64decode(chunk.audio)
            chars += chunk.alignment.chars
            assert len(chunk.alignment.char_start_times_ms) == len(chunk.alignment.chars)
            assert len(chunk.alignment.char_durations_ms) == len(chunk.alignment.chars)
    assert check(FinalOutputMulti, reply).context_id == ours[0]["context_id"]
    assert (len(audio), "".join(chars).split()) == (SPEECH_BYTES, WORDS), (len(audio), chars)


def main() -> None:
    given = json.load(sys.stdin)
    key = given["key"]
    deepgram(key, given["deepgram"], base64.b64decode(given["speech"]), given["deepgram_query"])
    cartesia(key, given["cartesia"], given["cartesia_sent"])
    elevenlabs(key, given["elevenlabs"], given["elevenlabs_sent"])


if __name__ == "__main__":
    main()
