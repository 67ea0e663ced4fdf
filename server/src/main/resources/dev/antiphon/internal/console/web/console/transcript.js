import { byId, followEnd, make } from "./dom.js";
import { Entry } from "./entry.js";

const ENTRIES_KEPT = 300;

/** A reply that made a sound this recently is still playing. */
const PLAYING_MS = 300;

/** What was said, built from the server's events and from what was really played. */
export class Transcript {
  #list = byId("transcript", HTMLElement);
  /** @type {Map<string, Entry>} */
  #entries = new Map();
  /** @type {Entry | undefined} */
  #reply;
  /** @type {Entry | undefined} */
  #paused;
  #yieldReason = "";
  #lastSaidId = "";

  /** The caller's latest words. */
  lastSaid = "";

  constructor() {
    followEnd(byId("scroller", HTMLElement), this.#list);
  }

  /**
   * @param {string} text
   * @param {"note" | "problem"} kind
   */
  note(text, kind = "note") {
    this.#append(make("li", kind, text));
  }

  /**
   * The call is over, so nothing that is under way will finish.
   *
   * @param {boolean} byAgent which lets its last reply play out first
   */
  settle(byAgent) {
    if (!byAgent) this.#cutTail(this.#audible(), "call ended");
    for (const entry of this.#entries.values()) {
      if (entry.element.ariaBusy === "true") entry.element.classList.add("discarded");
      entry.element.ariaBusy = null;
    }
    this.#entries.clear();
    this.#reply = this.#paused = undefined;
  }

  /** @param {import("../client/speaker.js").Played} played */
  played({ itemId, playedMs }) {
    const entry = this.#entries.get(itemId);
    if (entry) {
      entry.playedMs = playedMs;
      entry.playedAt = performance.now();
      entry.showCut();
    }
  }

  /** @param {import("../client/connection.js").RealtimeEvent} event */
  take(event) {
    switch (event.type) {
      case "antiphon.transcript.partial":
        if (event.text || this.#entries.has(event.item_id))
          this.#partial(event.item_id, event.text);
        break;
      case "conversation.item.added":
        if (event.item.role === "user") this.#added(event.item.id, event.item.content[0]?.text);
        break;
      case "conversation.item.input_audio_transcription.completed":
        this.#said(event.item_id, event.transcript || "(no words)");
        break;
      case "conversation.item.input_audio_transcription.failed":
        this.#said(event.item_id, "(not transcribed)");
        this.note(event.error.message, "problem");
        break;
      case "response.output_audio_transcript.delta":
      case "response.output_text.delta":
        this.#reply = this.#entry(event.item_id, "agent");
        this.#reply.lastPiece = event.delta;
        this.#reply.words.append(event.delta);
        break;
      case "response.output_item.done":
        if (event.item.status === "incomplete") {
          const { transcript, text } = event.item.content[0] ?? {};
          this.#entries
            .get(event.item.id)
            ?.cut((transcript ?? text ?? "").length, this.#yieldReason);
        }
        break;
      case "antiphon.playback.paused":
        this.#paused = this.#audible();
        break;
      case "antiphon.playback.resumed":
        this.#paused = undefined;
        break;
      case "antiphon.playback.cleared":
        // A reply that was all sent gets no more events, though its end may not have been played.
        this.#cutTail(this.#audible(), this.#yieldReason);
        this.#paused = undefined;
        break;
      case "antiphon.resumed":
        this.#catchUp(event.items);
        break;
      case "antiphon.decision":
        this.#decided(event.action, event.reason);
        break;
      case "response.created":
        this.#yieldReason = "";
        break;
      case "response.done":
      case "error": {
        const error = event.error ?? event.response.status_details?.error;
        if (error) this.note(error.message ?? error.code, "problem");
      }
    }
  }

  /**
   * Shows the turns that the server heard after its events had stopped arriving.
   *
   * @param {Record<string, any>[]} items
   */
  #catchUp(items) {
    const last = items.findIndex(({ id }) => id === this.#lastSaidId);
    for (const { id, role, content } of items.slice(last + 1)) {
      const text = role === "user" && (content[0].transcript ?? content[0].text);
      if (text) this.#said(id, text);
    }
  }

  #audible() {
    const playing = this.#reply && performance.now() - this.#reply.playedAt < PLAYING_MS;
    return this.#paused ?? (playing ? this.#reply : undefined);
  }

  /**
   * @param {Entry | undefined} reply
   * @param {string} reason
   */
  #cutTail(reply, reason) {
    if (reply?.cutReason === null) {
      reply.cut(reply.words.textContent.length - reply.lastPiece.length, reason);
    }
  }

  /**
   * @param {string} id
   * @param {string} text
   */
  #partial(id, text) {
    const isNew = !this.#entries.has(id);
    const entry = this.#entry(id, "user");
    entry.undecided ||= isNew;
    entry.element.ariaBusy = "true";
    entry.words.textContent = text;
  }

  /**
   * @param {string} id
   * @param {string | undefined} typed
   */
  #added(id, typed) {
    if (typed !== undefined) this.#said(id, typed);
    else if (!this.#entries.has(id)) this.#partial(id, "…");
  }

  /**
   * @param {string} id
   * @param {string} text
   */
  #said(id, text) {
    const entry = this.#entry(id, "user");
    entry.undecided = false;
    entry.element.ariaBusy = null;
    entry.element.classList.remove("discarded");
    entry.tag.textContent = "";
    this.#lastSaidId = id;
    entry.words.textContent = this.lastSaid = text;
  }

  /**
   * @param {string} action
   * @param {string} reason
   */
  #decided(action, reason) {
    if (action === "yield") this.#yieldReason = reason;
    if (action !== "commit" && action !== "discard") return;
    const entry = [...this.#entries.values()].find(({ undecided }) => undecided);
    if (!entry) return;
    entry.undecided = false;
    if (action === "discard") {
      entry.element.ariaBusy = null;
      entry.element.classList.add("discarded");
      entry.tag.textContent = `Not a turn · ${reason}`;
    }
  }

  /**
   * @param {string} id
   * @param {"user" | "agent"} role
   */
  #entry(id, role) {
    let entry = this.#entries.get(id);
    if (!entry) {
      entry = new Entry(role);
      this.#entries.set(id, entry);
      this.#append(entry.element);
      const [oldest] = this.#entries.keys();
      if (this.#entries.size > ENTRIES_KEPT) this.#entries.delete(oldest);
    }
    return entry;
  }

  /** @param {HTMLElement} element */
  #append(element) {
    this.#list.append(element);
    if (this.#list.childElementCount > ENTRIES_KEPT) this.#list.firstElementChild?.remove();
  }
}
