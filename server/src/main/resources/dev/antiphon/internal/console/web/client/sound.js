import { Capture } from "./capture.js";
import { RATE, openCodec } from "./codec.js";
import { OPEN_TIMEOUT_MS } from "./connection.js";
import { Speaker } from "./speaker.js";
import { CallError } from "./status.js";

/**
 * @typedef {{at: number, level: number}} Moment When a frame ended, and its RMS from 0 to 1.
 *
 * @typedef {object} Listener
 * @property {(packet: ArrayBuffer, moment: Moment) => void} captured
 * @property {(played: import("./speaker.js").Played) => void} played
 * @property {(itemId: string, playedMs: number) => void} report
 * @property {(error: Error) => void} failed
 * @property {(suspended: boolean) => void} suspended
 *
 * @typedef {Awaited<ReturnType<typeof openSound>>} Sound
 */

/** Ten seconds. An encoder that is further behind loses speech, so that memory stays bounded. */
const MAX_FRAMES_ENCODING = 500;

/** After each of these, a browser may let suspended audio go on. */
const CHANCES_TO_RESUME = ["visibilitychange", "click", "keydown"];

/**
 * Joins the capture and the speaker to a codec. Browsers allow this only after a click or a key.
 *
 * @param {boolean} wantOpus
 * @param {Listener} listener
 */
export async function openSound(wantOpus, listener) {
  const context = new AudioContext({ sampleRate: RATE, latencyHint: "interactive" });
  /** @type {Moment[]} */
  const encoding = [];
  const opening = openCodec(wantOpus, OPEN_TIMEOUT_MS, {
    encoded: (packet) => listener.captured(packet, /** @type {Moment} */ (encoding.shift())),
    decoded: (frame) => speaker.play(frame),
    failed: listener.failed,
  });
  const [codec] = await Promise.all([
    opening,
    loadWorklet(context, "capture-worklet.js"),
    loadWorklet(context, "playback-worklet.js"),
  ]).catch(async (error) => {
    context.close();
    (await opening).close();
    throw error;
  });
  const speaker = new Speaker(context, listener);
  const capture = new Capture(context, (frame, at) => {
    if (encoding.length === MAX_FRAMES_ENCODING) return;
    const energy = frame.reduce((sum, sample) => sum + sample * sample, 0);
    encoding.push({ at, level: Math.sqrt(energy / frame.length) });
    codec.encode(frame);
  });
  // A phone suspends the context for a ring or a hidden tab, and may refuse to resume until a tap.
  const resume = () => {
    if (context.state !== "running") context.resume().catch(() => {});
  };
  context.onstatechange = () => {
    resume();
    listener.suspended(context.state !== "running");
  };
  for (const chance of CHANCES_TO_RESUME) document.addEventListener(chance, resume);
  resume();
  return {
    codec,
    capture,
    speaker,
    resume,
    get suspended() {
      return context.state !== "running";
    },
    /** @param {ArrayBuffer} packet */
    receive(packet) {
      speaker.expect();
      codec.decode(packet);
    },
    close() {
      context.onstatechange = null;
      for (const chance of CHANCES_TO_RESUME) document.removeEventListener(chance, resume);
      capture.close();
      codec.close();
      if (context.state !== "closed") context.close();
    },
  };
}

/**
 * @param {AudioContext} context
 * @param {string} name
 */
function loadWorklet(context, name) {
  const url = new URL(name, import.meta.url);
  const late = new Promise((_, reject) => setTimeout(reject, OPEN_TIMEOUT_MS));
  return Promise.race([context.audioWorklet.addModule(url), late]).catch(() => {
    throw new CallError("unreachable", `The server at ${url.host} does not answer.`);
  });
}
