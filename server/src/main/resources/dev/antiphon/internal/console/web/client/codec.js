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

const OPUS = { codec: "opus", sampleRate: RATE, numberOfChannels: 1 };
const OPUS_ENCODER = { ...OPUS, bitrate: 32_000, opus: { frameDuration: FRAME_MS * 1000 } };

/**
 * @param {boolean} wantOpus
 * @param {Outputs} outputs
 * @returns {Promise<Codec>}
 */
export async function openCodec(wantOpus, outputs) {
  return wantOpus && (await hasOpus()) ? opus(outputs) : pcm(outputs);
}

async function hasOpus() {
  return (
    Boolean(globalThis.AudioEncoder && globalThis.AudioDecoder) &&
    (await AudioEncoder.isConfigSupported(OPUS_ENCODER)).supported &&
    (await AudioDecoder.isConfigSupported(OPUS)).supported
  );
}

/**
 * @param {Outputs} outputs
 * @returns {Codec}
 */
function opus({ encoded, decoded, failed }) {
  const encoder = new AudioEncoder({
    error: failed,
    output(chunk) {
      const packet = new ArrayBuffer(chunk.byteLength);
      chunk.copyTo(packet);
      encoded(packet);
    },
  });
  const decoder = new AudioDecoder({
    error: failed,
    output(audio) {
      const frame = new Float32Array(audio.numberOfFrames);
      audio.copyTo(frame, { planeIndex: 0, format: "f32-planar" });
      audio.close();
      decoded(frame);
    },
  });
  encoder.configure(OPUS_ENCODER);
  decoder.configure(OPUS);
  let framesIn = 0;
  let packetsIn = 0;
  return {
    name: "opus",
    format: { type: "audio/opus" },
    encode(data) {
      const timestamp = framesIn++ * FRAME_MS * 1000;
      const shape = { sampleRate: RATE, numberOfChannels: 1, numberOfFrames: data.length };
      const audio = new AudioData({ ...shape, format: "f32-planar", timestamp, data });
      encoder.encode(audio);
      audio.close();
    },
    decode(data) {
      const timestamp = packetsIn++ * FRAME_MS * 1000;
      decoder.decode(new EncodedAudioChunk({ type: "key", timestamp, data }));
    },
    close() {
      for (const half of [encoder, decoder]) {
        if (half.state !== "closed") half.close();
      }
    },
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
