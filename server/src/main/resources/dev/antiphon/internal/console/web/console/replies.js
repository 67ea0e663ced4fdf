import { AgentEntry } from "./entry.js";

/** A reply that made a sound this recently is still playing. */
const PLAYING_MS = 300;

/** The agent's side of the transcript: each reply, and where and why it was cut. */
export class Replies {
  #list;
  /** @type {AgentEntry | undefined} */
  #latest;
  /** @type {AgentEntry | undefined} */
  #paused;
  /** The last thing to ask for the floor since the latest response began. */
  #interruption = "";
  /** What the user last did that cancels a reply. */
  #userAction = "";

  /** @param {import("./entry-list.js").EntryList} list */
  constructor(list) {
    this.#list = list;
  }

  /** @param {string} action the server knows only that the page cancelled a reply */
  interruptedBy(action) {
    this.#interruption = this.#userAction = action;
  }

  /** @param {import("../client/speaker.js").Played} played */
  played({ itemId, playedMs }) {
    const entry = this.#list.find(itemId, AgentEntry);
    if (entry) {
      entry.playedMs = playedMs;
      entry.playedAt = performance.now();
      entry.showCut();
    }
  }

  /** @param {import("../client/connection.js").RealtimeEvent} event */
  take(event) {
    switch (event.type) {
      case "response.created":
        this.#interruption = "";
        break;
      case "response.output_audio_transcript.delta":
      case "response.output_text.delta":
        this.#latest = this.#list.findOrAdd(event.item_id, AgentEntry);
        this.#latest.lastPiece = event.delta;
        this.#latest.words.append(event.delta);
        break;
      case "response.done":
        for (const item of event.response.output) this.#done(item, event.response.status_details);
        break;
      case "antiphon.decision":
        if (event.action === "yield") this.#interruption = event.reason;
        break;
      case "antiphon.playback.paused":
        this.#paused = this.#audible();
        break;
      case "antiphon.playback.resumed":
        this.#paused = undefined;
        break;
      case "antiphon.playback.cleared":
        // A reply that was all sent gets no more events, though its end may not have been played.
        this.#cutTail(this.#audible(), this.#interruption || "you spoke");
        this.#paused = undefined;
    }
  }

  /** @param {string | null} reason null if the last reply played to its end */
  disconnected(reason) {
    const unfinished = this.#latest?.finished ? undefined : this.#latest;
    if (reason) this.#cutTail(unfinished ?? this.#audible(), reason);
    this.#latest = this.#paused = undefined;
  }

  /**
   * Shows a reply as a resumed call's history has it.
   *
   * @param {Record<string, any>} item
   * @param {string} reason in case it was cut
   */
  restore(item, reason) {
    const entry = this.#list.findOrAdd(item.id, AgentEntry);
    const heard = textOf(item);
    if (heard.length > entry.words.textContent.length) entry.words.textContent = heard;
    if (item.status === "incomplete") entry.cut(heard.length, entry.cutReason ?? reason);
  }

  /**
   * @param {Record<string, any>} item
   * @param {{type: string, reason?: string} | null} details
   */
  #done(item, details) {
    const entry = this.#list.find(item.id, AgentEntry);
    if (!entry) return;
    entry.finished = true;
    if (item.status === "incomplete") entry.cut(textOf(item).length, this.#reason(details));
  }

  /** @param {{type: string, reason?: string} | null} details */
  #reason(details) {
    if (details?.type === "failed") return "reply failed";
    if (details?.reason === "max_output_tokens") return "token limit";
    if (details?.reason === "client_cancelled") return this.#userAction || "cancelled";
    return this.#interruption || "you spoke";
  }

  #audible() {
    const playing = this.#latest && performance.now() - this.#latest.playedAt < PLAYING_MS;
    return this.#paused ?? (playing ? this.#latest : undefined);
  }

  /**
   * @param {AgentEntry | undefined} reply
   * @param {string} reason
   */
  #cutTail(reply, reason) {
    if (reply?.cutReason === null) {
      reply.cut(reply.words.textContent.length - reply.lastPiece.length, reason);
    }
  }
}

/**
 * @param {Record<string, any>} item
 * @returns {string}
 */
export function textOf({ content: [part] }) {
  return part?.transcript ?? part?.text ?? "";
}
