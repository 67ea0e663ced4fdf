"""Reads our Doubao frames with volcengine-audio, and writes its own, for SecondOpinionTest."""

import json
import sys
from collections.abc import Iterator
from typing import Any

from volcengine_audio import realtime, stt, tts  # type: ignore[import-untyped,unused-ignore]

AUDIO = bytes([0, 1, 2, 3])


def unknown_fields(ours: dict[str, Any], parsed: Any) -> Iterator[str]:
    """Yields the fields that one of the package's models has no place for."""
    for name, value in ours.items():
        if name not in type(parsed).model_fields:
            yield name
        elif isinstance(value, dict):
            yield from unknown_fields(value, getattr(parsed, name))


def frames(asr_request: dict[str, Any]) -> dict[str, bytes | bytearray]:
    asr = stt.VolcengineAsrFunctionsV3
    dialogue = realtime.RealtimeDialogueFunctions
    query = realtime.ChatTextQueryRequest(content="你好")
    return {
        "asr_request": asr.generate_asr_full_client_request(1, asr_request, compression=True),
        "asr_audio": asr.generate_asr_audio_only_request(2, AUDIO),
        "asr_last": asr.generate_asr_audio_only_request(3, b""),
        "start_connection": dialogue.start_connection_payload(),
        "finish_connection": dialogue.finish_connection_payload(),
        "finish_session": dialogue.finish_session_payload("s1"),
        "end_asr": dialogue.end_asr_payload("s1"),
        "client_interrupt": dialogue.client_interrupt_payload("s1"),
        "text_query": dialogue.chat_text_query_payload("s1", query),
        "dialogue_audio": dialogue.task_request_payload("s1", AUDIO),
    }


def main() -> None:
    ours = json.load(sys.stdin.buffer)
    asr = stt.VolcengineAsrFunctionsV3
    asr_request = asr.parse_request(bytes.fromhex(ours["asr_request"]))
    params = ours["tts_request"]["req_params"]
    del params["text"]  # The package adds it outside its model.
    params["additions"] = json.loads(params["additions"])
    opinion = {
        "frames": {name: frame.hex() for name, frame in frames(asr_request).items()},
        "asr_last": asr.parse_response(bytes.fromhex(ours["asr_last"])),
        "asr_error": asr.parse_response(bytes.fromhex(ours["asr_error"])),
        "unknown_fields": [
            *unknown_fields(asr_request, stt.VolcengineAsrRequestV3.model_validate(asr_request)),
            *unknown_fields(params, tts.TTSReqParams.model_validate(params)),
        ],
    }
    json.dump(opinion, sys.stdout)


if __name__ == "__main__":
    main()
