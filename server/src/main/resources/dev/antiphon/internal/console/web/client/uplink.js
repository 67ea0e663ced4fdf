import { FRAME_MS } from "./codec.js";
import { QUIET } from "./connection.js";

/** People let go of a button during their last syllable. */
export const RELEASE_TAIL_MS = 100;

/** A shorter press is taken for an accident, and makes no turn. */
const SHORTEST_PRESS_MS = 200;

/** Sends the caller's side of one connection: its audio, and where pushed or typed turns end. */
export class Uplink {
  /** How much audio has been sent, which is what the server's positions count. */
  positionMs = 0;
  /** @type {string | undefined} */
  responseId;
  #send;
  /** @type {{fromMs: number, endsAt: number} | null} */
  #press = null;

  /** @param {(message: import("./connection.js").RealtimeEvent | ArrayBuffer) => boolean} send */
  constructor(send) {
    this.#send = send;
  }

  /**
   * @param {ArrayBuffer} packet
   * @param {number} at when it was spoken
   * @param {boolean} pushToTalk
   * @returns {boolean} whether it was sent
   */
  audio(packet, at, pushToTalk) {
    if (!pushToTalk) this.#press = null;
    if ((pushToTalk && !this.#press) || !this.#send(packet)) return false;
    this.positionMs += FRAME_MS;
    if (this.#press && at >= this.#press.endsAt) {
      if (this.positionMs - this.#press.fromMs >= SHORTEST_PRESS_MS + RELEASE_TAIL_MS) {
        this.#send({ type: "input_audio_buffer.commit" });
        this.#interrupt(); // Text may have been typed meanwhile.
        this.#send({ type: "response.create" });
      } else {
        this.#send({ type: "input_audio_buffer.clear" });
      }
      this.#press = null;
    }
    return true;
  }

  press() {
    if (this.#press) {
      this.#press.endsAt = Infinity;
      return;
    }
    this.#interrupt();
    this.#send({ type: "input_audio_buffer.clear" });
    this.#press = { fromMs: this.positionMs, endsAt: Infinity };
  }

  release() {
    if (this.#press?.endsAt === Infinity) this.#press.endsAt = performance.now() + RELEASE_TAIL_MS;
  }

  /** @param {import("./typed-messages.js").Message[]} messages which get one answer */
  text(messages) {
    this.#interrupt();
    for (const { itemId: id, text } of messages) {
      const item = { id, type: "message", role: "user", content: [{ type: "input_text", text }] };
      this.#send({ type: "conversation.item.create", item, event_id: id });
    }
    this.#send({ type: "response.create" });
  }

  /** Sent even if no response is known, since its first event may be on its way. */
  #interrupt() {
    this.#send({ type: "response.cancel", response_id: this.responseId, event_id: QUIET });
  }
}
