import { RATE } from "./codec.js";

/**
 * @typedef {object} Played Some audio that has left the speaker. Times are `performance.now()`'s.
 * @property {string} itemId
 * @property {number} playedMs how much of the item has now been played
 * @property {number} at when this stretch of about 20 ms began
 * @property {number} level its RMS, from 0 to 1
 * @property {number} receivedAt when the item's first audio came from the server
 *
 * @typedef {object} Item
 * @property {number} number
 * @property {string} id
 * @property {number} receivedAt
 * @property {number} samples played so far
 * @property {number} reportedMs
 *
 * @typedef {{item: number, time: number, samples: number, energy: number}} Span
 */

const REPORT_EVERY_MS = 100;

/** Only the last two or three items can still have audio to play. */
const ITEMS_KEPT = 8;

/** Plays replies, and follows them until they have left the device. */
export class Speaker {
  #context;
  #node;
  #listener;
  /** @type {Item[]} */
  #items = [];
  /**
   * The item of each packet in the decoder, or null for one that was cleared meanwhile.
   *
   * @type {(Item | null)[]}
   */
  #decoding = [];
  /**
   * Rendered, and still in the device's buffers.
   *
   * @type {Span[]}
   */
  #leaving = [];

  /**
   * @param {AudioContext} context with the playback worklet loaded
   * @param {{played: (played: Played) => void, report: (itemId: string, ms: number) => void}} listener
   */
  constructor(context, listener) {
    this.#context = context;
    this.#listener = listener;
    this.#node = new AudioWorkletNode(context, "antiphon-playback", { outputChannelCount: [1] });
    this.#node.port.onmessage = ({ data }) => this.#tick(data);
    this.#node.connect(context.destination);
  }

  /** @param {string} id the item that audio belongs to from now on */
  begin(id) {
    const number = (this.#items.at(-1)?.number ?? 0) + 1;
    this.#items.push({ number, id, receivedAt: 0, samples: 0, reportedMs: 0 });
    this.#items = this.#items.slice(-ITEMS_KEPT);
    this.#listener.report(id, 0); // Without a report, the server trusts its own clock.
  }

  /** Notes a packet on its way into the decoder. */
  expect() {
    const item = this.#items.at(-1) ?? null;
    if (item) item.receivedAt ||= performance.now();
    this.#decoding.push(item);
  }

  /** @param {import("./codec.js").Samples} frame the oldest expected packet, decoded */
  play(frame) {
    const item = this.#decoding.shift();
    // A suspended context takes nothing from its queue, which would grow without end.
    if (item && this.#context.state === "running") {
      this.#node.port.postMessage({ item: item.number, frame }, [frame.buffer]);
    }
  }

  /** @param {"pause" | "resume" | "clear"} order */
  obey(order) {
    if (order === "clear") this.#decoding.fill(null);
    this.#node.port.postMessage(order);
  }

  /** @param {Span[]} rendered */
  #tick(rendered) {
    this.#leaving.push(...rendered);
    const { contextTime = 0, performanceTime = 0 } = this.#context.getOutputTimestamp();
    while (this.#leaving.length > 0) {
      const span = this.#leaving[0];
      const at = performanceTime + (span.time - contextTime) * 1000;
      if (at + (span.samples * 1000) / RATE > performance.now()) return;
      this.#leaving.shift();
      this.#left(span, at);
    }
  }

  /**
   * @param {Span} span
   * @param {number} at
   */
  #left(span, at) {
    const item = this.#items.find(({ number }) => number === span.item);
    if (!item) return;
    item.samples += span.samples;
    const playedMs = Math.floor((item.samples * 1000) / RATE);
    const level = Math.sqrt(span.energy / span.samples);
    const fallsSilent = this.#leaving[0]?.item !== span.item;
    if (fallsSilent || playedMs - item.reportedMs >= REPORT_EVERY_MS) {
      item.reportedMs = playedMs;
      this.#listener.report(item.id, playedMs);
    }
    this.#listener.played({ itemId: item.id, playedMs, at, level, receivedAt: item.receivedAt });
  }
}
