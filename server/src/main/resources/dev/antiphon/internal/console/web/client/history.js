/** A few are enough: a resume looks only for the latest that the server still has. */
const IDS_SAVED = 64;

/** Knows which items reached the page, so that a resumed call's history can be made to agree. */
export class History {
  #arrived;
  #serverDetectsTurns = true;

  /** @param {string[]} arrived */
  constructor(arrived) {
    this.#arrived = new Set(arrived);
  }

  snapshot() {
    return [...this.#arrived].slice(-IDS_SAVED);
  }

  /**
   * @param {import("./connection.js").RealtimeEvent} event
   * @returns {import("./connection.js").RealtimeEvent[]} what to send in answer
   */
  take(event) {
    if (event.type === "conversation.item.added") {
      this.#arrived.add(event.item.id);
    } else if (event.type === "conversation.item.deleted") {
      this.#arrived.delete(event.item_id);
    } else if (event.type === "session.created") {
      this.#serverDetectsTurns = event.session.audio.input.turn_detection !== null;
    } else if (event.type === "antiphon.resumed") {
      return this.#mend(event.items, event.unanswered_item_id);
    }
    return [];
  }

  /**
   * A reply that was sent into a dead connection got no report, so the server takes it for heard.
   *
   * @param {Record<string, any>[]} items
   * @param {string | null} unansweredId
   */
  #mend(items, unansweredId) {
    const lastArrived = items.findLastIndex(({ id }) => this.#arrived.has(id));
    const missed = items
      .slice(lastArrived + 1)
      .filter(({ type, role }) => type === "function_call" || role === "assistant");
    this.#arrived = new Set(items.map(({ id }) => id));
    const deletions = missed.map(({ id }) => ({ type: "conversation.item.delete", item_id: id }));
    const answerOwed = unansweredId
      ? !this.#serverDetectsTurns
      : missed.length > 0 && missed.at(-1) === items.at(-1);
    return answerOwed ? [...deletions, { type: "response.create" }] : deletions;
  }
}
