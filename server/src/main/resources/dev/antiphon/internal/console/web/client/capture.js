import { CallError } from "./status.js";

const MAX_FILE_BYTES = 100_000_000;
const MAX_FILE_SECONDS = 300;

/** The caller's sound, from the microphone or a file, as an unbroken run of 20 ms frames. */
export class Capture {
  #context;
  #node;
  #microphoneGain;
  /** @type {MediaStream | null} */
  #stream = null;
  /** @type {AudioBufferSourceNode | null} */
  #file = null;
  #microphoneDelayMs = 0;
  #muted = false;
  #closed = false;

  /**
   * @param {AudioContext} context with the capture worklet loaded
   * @param {(frame: import("./codec.js").Samples, at: number) => void} onFrame `at` is when the
   *   frame's last sample was spoken, by `performance.now()`
   */
  constructor(context, onFrame) {
    this.#context = context;
    this.#node = new AudioWorkletNode(context, "antiphon-capture", {
      channelCount: 1,
      channelCountMode: "explicit",
      outputChannelCount: [1],
    });
    this.#node.port.onmessage = ({ data: { frame, time } }) => {
      const ageMs = Math.max(0, context.currentTime - time) * 1000;
      onFrame(frame, performance.now() - ageMs - (this.#file ? 0 : this.#microphoneDelayMs));
    };
    this.#microphoneGain = new GainNode(context);
    this.#microphoneGain.connect(this.#node).connect(context.destination);
  }

  get hasMicrophone() {
    return this.#stream?.active ?? false;
  }

  /** @param {() => void} onLost */
  async openMicrophone(onLost) {
    const audio = { echoCancellation: true, noiseSuppression: true, channelCount: 1 };
    const stream = await navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
      throw error.name === "NotAllowedError"
        ? new CallError("microphone_refused", "The browser was not allowed to use the microphone.")
        : new CallError("microphone_unavailable", `No microphone could be opened (${error.name}).`);
    });
    const [track] = stream.getAudioTracks();
    if (this.#closed || this.hasMicrophone) {
      track.stop();
      return;
    }
    this.#stream = stream;
    const { latency = 0 } = /** @type {{latency?: number}} */ (track.getSettings());
    this.#microphoneDelayMs = latency * 1000;
    track.onended = onLost;
    this.#context.createMediaStreamSource(stream).connect(this.#microphoneGain);
  }

  /** @param {boolean} muted */
  mute(muted) {
    this.#muted = muted;
    this.#microphoneGain.gain.value = muted || this.#file ? 0 : 1;
  }

  /** @param {Blob} file */
  async decode(file) {
    if (file.size > MAX_FILE_BYTES) {
      throw new CallError("bad_file", "The file is larger than 100 MB.");
    }
    const recording = await file
      .arrayBuffer()
      .then((bytes) => this.#context.decodeAudioData(bytes))
      .catch(() => {
        throw new CallError(
          "bad_file",
          "The file holds no audio that this browser can read. Try WAV, MP3, M4A, Ogg, FLAC or WebM.",
        );
      });
    if (recording.duration > MAX_FILE_SECONDS) {
      throw new CallError("bad_file", "The recording is longer than five minutes.");
    }
    return recording;
  }

  /**
   * Plays a recording aloud and in the microphone's place. It replaces one that is playing.
   *
   * @param {AudioBuffer} buffer
   * @returns {Promise<boolean>} whether it played to its end
   */
  play(buffer) {
    this.stopFile();
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    this.#file = source;
    this.mute(this.#muted);
    source.connect(this.#node);
    source.connect(this.#context.destination);
    source.start();
    return new Promise((resolve) => {
      source.onended = () => {
        const whole = this.#file === source;
        if (whole) this.#file = null;
        source.disconnect();
        this.mute(this.#muted);
        resolve(whole);
      };
    });
  }

  stopFile() {
    const source = this.#file;
    this.#file = null;
    source?.stop();
    source?.dispatchEvent(new Event("ended")); // A closed context would never say so.
  }

  close() {
    this.#closed = true;
    this.#node.port.onmessage = null;
    this.stopFile();
    this.#stream?.getTracks().forEach((track) => track.stop());
  }
}
