// The latency bar's arithmetic, on a clock that the test sets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { LatencyMeter } from "../../server/src/main/resources/dev/antiphon/internal/console/web/console/latency-meter.js";

/** A meter that has been sent audio from 5000 on its clock, of which the first second is loud. */
function meterAfterSpeech(t, cascade) {
  const bars = [];
  const meter = new LatencyMeter(
    () => cascade,
    (parts) => bars.push(parts.map(({ ms }) => ms)),
  );
  for (let positionMs = 20; positionMs <= 2000; positionMs += 20) {
    meter.heard({ positionMs, at: 5000 + positionMs, level: positionMs <= 1000 ? 0.2 : 0.005 });
  }
  const setClock = (ms) => t.mock.method(performance, "now", () => ms);
  return { meter, bars, setClock };
}

const stages = {
  type: "antiphon.latency",
  item_id: "reply",
  speech_end_ms: 992,
  detection_ms: 256,
  recognition_ms: 100,
  decision_ms: 30,
  agent_ms: 200,
  synthesis_ms: 150,
};
const firstSound = { itemId: "reply", receivedAt: 6800, at: 6950 };

test("the parts add up to the time from the end of speech to the first sound", (t) => {
  const { meter, bars } = meterAfterSpeech(t, true);
  meter.take(stages);
  meter.played(firstSound);
  meter.played({ ...firstSound, at: 6970 });
  assert.deepEqual(bars, [[256, 100, 30, 200, 150, 72, 150]]); // 6950 - 5992
});

test("push-to-talk counts from the release, whenever the server's figures come", (t) => {
  const { meter, bars, setClock } = meterAfterSpeech(t, true);
  setClock(5900);
  meter.asked();
  meter.played(firstSound);
  meter.take({ ...stages, speech_end_ms: 1000, detection_ms: 0 });
  assert.deepEqual(bars, [[100, 100, 30, 200, 150, 320, 150]]); // 6950 - 5900
});

test("a service's turn counts from the last loud frame", (t) => {
  const { meter, bars, setClock } = meterAfterSpeech(t, false);
  setClock(6600);
  meter.take({ type: "input_audio_buffer.committed" });
  meter.take({ type: "antiphon.latency", item_id: firstSound.itemId, speech_end_ms: 0 });
  meter.played(firstSound);
  assert.deepEqual(bars, [[600, 200, 150]]); // 6950 - 6000
});

test("a reply that came before a message was typed is not timed as its answer", (t) => {
  const { meter, bars, setClock } = meterAfterSpeech(t, true);
  const typed = { ...stages, speech_end_ms: null, detection_ms: 0, recognition_ms: 0, decision_ms: 0 };
  setClock(6900);
  meter.asked();
  meter.take(typed);
  meter.played(firstSound);
  meter.take({ ...typed, item_id: "answer" });
  meter.played({ itemId: "answer", receivedAt: 7300, at: 7450 });
  assert.deepEqual(bars, [[200, 150, 50, 150]]); // 7450 - 6900
});
