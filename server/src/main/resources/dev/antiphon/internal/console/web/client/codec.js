/**
 * @typedef {Float32Array<ArrayBuffer>} Samples
 *
 * @typedef {object} Codec Each frame gives one packet and each packet one frame, in order.
 * @property {"opus" | "pcm"} name
 * @property {object} format as a session names it
 * @property {(frame: Samples) => void} encode
 * @property {(packet: ArrayBuffer) => void} decode
 * @property {() => void} close
 *
 * @typedef {object} Outputs
 * @property {(packet: ArrayBuffer) => void} encoded
 * @property {(frame: Samples) => void} decoded
 * @property {(error: Error) => void} failed
 */

export const RATE = 48_000;
export const FRAME_MS = 20;

export const OPUS = { codec: "opus", sampleRate: RATE, numberOfChannels: 1 };
export const OPUS_ENCODER = { ...OPUS, bitrate: 32_000, opus: { frameDuration: FRAME_MS * 1000 } };

/**
 * @param {boolean} wantOpus
 * @param {number} timeoutMs how long Opus may take to start
 * @param {Outputs} outputs
 * @returns {Promise<Codec>}
 */
export async function openCodec(wantOpus, timeoutMs, outputs) {
  const worker = wantOpus && (await hasOpus()) && (await startWorker(timeoutMs));
  return worker ? opus(worker, outputs) : pcm(outputs);
}

async function hasOpus() {
  return (
    Boolean(globalThis.AudioEncoder && globalThis.AudioDecoder) &&
    (await AudioEncoder.isConfigSupported(OPUS_ENCODER)).supported &&
    (await AudioDecoder.isConfigSupported(OPUS)).supported
  );
}

/**
 * @param {number} timeoutMs
 * @returns {Promise<Worker | null>} null if it does not start, as under a page's strict policy
 */
async function startWorker(timeoutMs) {
  const url = new URL("opus-worker.js", import.meta.url);
  // A worker's script must be of the page's origin, though what it imports need not be.
  const stub = new Blob([`import ${JSON.stringify(url)};`], { type: "text/javascript" });
  const stubUrl = URL.createObjectURL(stub);
  const worker = new Worker(url.origin === location.origin ? url : stubUrl, { type: "module" });
  const ready = await new Promise((resolve) => {
    worker.onmessage = () => resolve(true);
    worker.onerror = () => resolve(false);
    setTimeout(() => resolve(false), timeoutMs);
  });
  URL.revokeObjectURL(stubUrl);
  if (!ready) worker.terminate();
  return ready ? worker : null;
}

/**
 * @param {Worker} worker
 * @param {Outputs} outputs
 * @returns {Codec}
 */
function opus(worker, { encoded, decoded, failed }) {
  worker.onmessage = ({ data }) => (data instanceof ArrayBuffer ? encoded(data) : decoded(data));
  worker.onerror = ({ message }) => failed(new Error(message));
  return {
    name: "opus",
    format: { type: "audio/opus" },
    encode: (frame) => worker.postMessage(frame),
    decode: (packet) => worker.postMessage(packet),
    close: () => worker.terminate(),
  };
}

/**
 * @param {Outputs} outputs
 * @returns {Codec}
 */
function pcm({ encoded, decoded }) {
  return {
    name: "pcm",
    format: { type: "audio/pcm", rate: RATE },
    encode: (frame) =>
      encoded(Int16Array.from(frame, (x) => Math.max(-1, Math.min(1, x)) * 0x7fff).buffer),
    decode: (packet) => decoded(Float32Array.from(new Int16Array(packet), (x) => x / 0x8000)),
    close() {},
  };
}
