/** Playback starts with this much buffered or, for a shorter reply, after waiting as long. */
const CUSHION_SAMPLES = 0.12 * sampleRate;

const TICK_SAMPLES = 0.02 * sampleRate;

/**
 * Plays queued audio. Every 20 ms it posts the spans that it has rendered, if any.
 *
 * It is sent `{item, frame}`, "pause", "resume" or "clear".
 */
class Playback extends AudioWorkletProcessor {
  /** @type {{item: number, frame: Float32Array}[]} */
  #queue = [];
  /** @type {{item: number, time: number, samples: number, energy: number}[]} */
  #spans = [];
  #queued = 0;
  #waited = 0;
  #sinceTick = 0;
  #playing = false;
  #paused = false;

  constructor() {
    super();
    this.port.onmessage = ({ data }) => {
      if (typeof data === "string") {
        this.#paused = data === "pause";
        if (data === "clear") this.#empty();
      } else {
        this.#queue.push(data);
        this.#queued += data.frame.length;
      }
    };
  }

  #empty() {
    this.#queue = [];
    this.#queued = this.#waited = 0;
    this.#playing = false;
  }

  /**
   * @param {Float32Array[][]} _
   * @param {Float32Array[][]} outputs
   */
  process(_, [[out]]) {
    if (this.#queued > 0 && !this.#paused) {
      this.#waited += out.length;
      this.#playing ||= Math.max(this.#queued, this.#waited) >= CUSHION_SAMPLES;
    }
    if (this.#playing && !this.#paused) this.#render(out);
    this.#sinceTick += out.length;
    if (this.#sinceTick >= TICK_SAMPLES) {
      this.port.postMessage(this.#spans);
      this.#spans = [];
      this.#sinceTick = 0;
    }
    return true;
  }

  /** @param {Float32Array} out */
  #render(out) {
    for (let filled = 0; filled < out.length;) {
      const head = this.#queue[0];
      if (!head) {
        this.#empty();
        return;
      }
      const part = head.frame.subarray(0, out.length - filled);
      out.set(part, filled);
      this.#note(head.item, part, currentTime + filled / sampleRate);
      filled += part.length;
      this.#queued -= part.length;
      head.frame = head.frame.subarray(part.length);
      if (head.frame.length === 0) this.#queue.shift();
    }
  }

  /**
   * @param {number} item
   * @param {Float32Array} part
   * @param {number} time
   */
  #note(item, part, time) {
    let span = this.#spans.at(-1);
    if (span?.item !== item) {
      span = { item, time, samples: 0, energy: 0 };
      this.#spans.push(span);
    }
    span.samples += part.length;
    for (const sample of part) span.energy += sample * sample;
  }
}

registerProcessor("antiphon-playback", Playback);
