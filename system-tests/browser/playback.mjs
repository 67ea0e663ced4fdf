// The playback worklet, stepped by hand so that its timing is exact.
import assert from "node:assert/strict";
import { test } from "node:test";

const QUANTUM = 128;
const PER_MS = 48;

let Playback;
Object.assign(globalThis, {
  sampleRate: 1000 * PER_MS,
  currentTime: 0,
  AudioWorkletProcessor: class {
    port = {};
  },
  registerProcessor: (_, type) => (Playback = type),
});
await import("../../server/src/main/resources/dev/antiphon/internal/console/web/client/playback-worklet.js");

function speaker() {
  const worklet = new Playback();
  const spans = [];
  worklet.port.postMessage = (rendered) => spans.push(...rendered);
  const tell = (data) => worklet.port.onmessage({ data });
  return {
    tell,
    queue: (item, ms) => tell({ item, frame: new Float32Array(ms * PER_MS).fill(0.5) }),
    /** Runs for a multiple of 8 ms, and returns how much of that was sound. */
    run(ms) {
      let sounding = 0;
      for (let done = 0; done < ms * PER_MS; done += QUANTUM) {
        const out = new Float32Array(QUANTUM);
        worklet.process([], [[out]]);
        sounding += out.filter(Boolean).length;
      }
      return sounding / PER_MS;
    },
    reported: (item) =>
      spans.reduce((sum, span) => sum + (span.item === item ? span.samples : 0), 0) / PER_MS,
  };
}

test("it starts once 120 ms has come, and gathers as much after running dry", () => {
  const { queue, run } = speaker();
  for (const item of [1, 2]) {
    queue(item, 100);
    assert.equal(run(40), 0);
    queue(item, 20);
    assert.equal(run(8), 8);
    assert.equal(run(200), 112);
  }
});

test("a shorter reply plays after 120 ms of waiting", () => {
  const { queue, run, reported } = speaker();
  queue(1, 40);
  assert.equal(run(112), 0);
  assert.equal(run(80), 40);
  assert.equal(reported(1), 40);
});

test("a pause keeps the audio, and a clear drops it and ends the pause", () => {
  const { queue, tell, run, reported } = speaker();
  queue(1, 200);
  run(40);
  tell("pause");
  assert.equal(run(400), 0);
  tell("resume");
  assert.equal(run(40), 40);
  tell("pause");
  tell("clear");
  queue(2, 120);
  assert.equal(run(400), 120);
  assert.deepEqual([reported(1), reported(2)], [80, 120]);
});
