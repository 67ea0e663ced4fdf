const FRAME_SAMPLES = sampleRate / 50;

/** Cuts its input into 20 ms frames, and posts each with the context's time at its end. */
class Capture extends AudioWorkletProcessor {
  #frame = new Float32Array(FRAME_SAMPLES);
  #filled = 0;

  /**
   * @param {Float32Array[][]} inputs
   * @param {Float32Array[][]} outputs
   */
  process(inputs, outputs) {
    // With nothing connected there is no channel, and the server must still hear the silence.
    const samples = inputs[0][0] ?? outputs[0][0];
    for (let i = 0; i < samples.length; i++) {
      this.#frame[this.#filled++] = samples[i];
      if (this.#filled === FRAME_SAMPLES) {
        this.port.postMessage({ frame: this.#frame, time: currentTime + (i + 1) / sampleRate });
        this.#filled = 0;
      }
    }
    return true;
  }
}

registerProcessor("antiphon-capture", Capture);
