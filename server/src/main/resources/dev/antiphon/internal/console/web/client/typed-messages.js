/**
 * @typedef {{itemId: string, text: string}} Message
 * @typedef {Message & {state: "pending" | "delivered" | "failed"}} Delivery
 */

const MAX_PENDING = 1000;

/** The server refuses these unread, so the error cannot name the event. */
const UNREAD = ["event_too_large", "limit_exceeded"];

/**
 * Keeps each typed message until the server has it. Each has an item id of our making, so a
 * resumed call's items show which ones arrived.
 */
export class TypedMessages {
  #pending;
  #transmit;
  #changed;
  #connected = false;

  /**
   * @param {Message[]} pending oldest first
   * @param {(messages: Message[]) => void} transmit
   * @param {(delivery: Delivery) => void} changed
   */
  constructor(pending, transmit, changed) {
    this.#pending = pending;
    this.#transmit = transmit;
    this.#changed = changed;
  }

  get pending() {
    return this.#pending;
  }

  /** Reports the messages that an earlier `Call` left. */
  announce() {
    for (const message of this.#pending) this.#changed({ ...message, state: "pending" });
  }

  /**
   * @param {string} text
   * @returns {boolean} false if too many are pending
   */
  add(text) {
    if (this.#pending.length === MAX_PENDING) return false;
    const message = { itemId: `item_${crypto.getRandomValues(new Uint32Array(2)).join("_")}`, text };
    this.#pending = [...this.#pending, message];
    if (this.#connected) this.#transmit([message]);
    this.#changed({ ...message, state: "pending" });
    return true;
  }

  /** What was typed for the old call might mean something else in a new one. */
  newCall() {
    this.#connected = true;
    this.#settle(() => true, "failed");
  }

  disconnected() {
    this.#connected = false;
  }

  /** They stay pending in a snapshot, since a resume can still deliver them. */
  ended() {
    for (const message of this.#pending) this.#changed({ ...message, state: "failed" });
  }

  /** @param {import("./connection.js").RealtimeEvent} event */
  take({ type, item, items, error }) {
    if (type === "conversation.item.added") {
      this.#settle((id) => id === item.id, "delivered");
    } else if (type === "error") {
      const oldest = UNREAD.includes(error.code) && this.#pending[0]?.itemId;
      this.#settle((id) => id === (error.event_id ?? oldest), "failed");
    } else if (type === "antiphon.resumed") {
      const arrived = new Set(items.map((/** @type {{id: string}} */ { id }) => id));
      this.#settle((id) => arrived.has(id), "delivered");
      this.#connected = true;
      if (this.#pending.length > 0) this.#transmit(this.#pending);
    }
  }

  /**
   * @param {(itemId: string) => boolean} matches
   * @param {"delivered" | "failed"} state
   */
  #settle(matches, state) {
    const settled = this.#pending.filter(({ itemId }) => matches(itemId));
    this.#pending = this.#pending.filter(({ itemId }) => !matches(itemId));
    for (const message of settled) this.#changed({ ...message, state });
  }
}
