// Encodes each frame that it is sent, and decodes each packet. WebCodecs takes one turn of its thread
// for every packet, so on a busy page's own thread it would fall behind the speech.
import { FRAME_MS, OPUS, OPUS_ENCODER, RATE } from "./codec.js";

const encoder = new AudioEncoder({
  error: (error) => reportError(error),
  output(chunk) {
    const packet = new ArrayBuffer(chunk.byteLength);
    chunk.copyTo(packet);
    postMessage(packet);
  },
});

const decoder = new AudioDecoder({
  error: (error) => reportError(error),
  output(audio) {
    const frame = new Float32Array(audio.numberOfFrames);
    audio.copyTo(frame, { planeIndex: 0, format: "f32-planar" });
    audio.close();
    postMessage(frame);
  },
});

let frames = 0;
let packets = 0;

addEventListener("message", ({ data }) => {
  if (data instanceof ArrayBuffer) {
    const timestamp = packets++ * FRAME_MS * 1000;
    decoder.decode(new EncodedAudioChunk({ type: "key", timestamp, data }));
  } else {
    const timestamp = frames++ * FRAME_MS * 1000;
    const shape = { sampleRate: RATE, numberOfChannels: 1, numberOfFrames: data.length };
    const audio = new AudioData({ ...shape, format: "f32-planar", timestamp, data });
    encoder.encode(audio);
    audio.close();
  }
});

encoder.configure(OPUS_ENCODER);
decoder.configure(OPUS);
postMessage("ready");
