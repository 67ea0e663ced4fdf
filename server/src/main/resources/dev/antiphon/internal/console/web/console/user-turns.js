import { UserEntry } from "./entry.js";

/** The caller's side of the transcript: what became of each thing said or typed. */
export class UserTurns {
  #list;
  #pushToTalk = false;
  /** The item of speech that has begun. A recogniser that does not stream has no words for it. */
  #speakingId = "";
  /**
   * The turns since this call's last resume. A node that is killed loses the latest.
   *
   * @type {WeakSet<UserEntry>}
   */
  #sinceResume = new WeakSet();

  /** The caller's latest words. */
  lastSaid = "";

  /** @param {import("./entry-list.js").EntryList} list */
  constructor(list) {
    this.#list = list;
  }

  /** @param {import("../client/connection.js").RealtimeEvent} event */
  take(event) {
    switch (event.type) {
      case "input_audio_buffer.speech_started":
        this.#speakingId = event.item_id;
        break;
      case "input_audio_buffer.speech_stopped":
        this.#speakingId = "";
        break;
      case "input_audio_buffer.cleared":
        this.#dropHeard("Not a turn · too short");
        break;
      case "antiphon.transcript.partial":
        this.#partial(event.item_id, event.text);
        break;
      case "antiphon.decision":
        this.#decided(event.action, event.reason);
        break;
      case "conversation.item.added":
        if (event.item.role === "user") this.added(event.item.id, event.item.content[0]?.text);
        break;
      case "conversation.item.input_audio_transcription.completed":
        this.added(event.item_id, event.transcript || "(no words)");
        break;
      case "conversation.item.input_audio_transcription.failed":
        this.added(event.item_id, "(not transcribed)");
        break;
      case "session.created":
      case "session.updated": {
        const pushToTalk = event.session.audio.input.turn_detection === null;
        if (pushToTalk !== this.#pushToTalk) this.#dropHeard("Not sent · mode changed");
        this.#pushToTalk = pushToTalk;
      }
    }
  }

  /** @param {import("../client/typed-messages.js").Delivery} delivery */
  delivery({ itemId, text, state }) {
    if (state === "delivered") return; // The server's own event follows.
    const entry = this.#list.findOrAdd(itemId, UserEntry);
    entry.words.textContent = text;
    if (state === "pending") entry.enter("sending", "Sending…");
    else entry.enter("dropped", "Not sent");
  }

  /**
   * @param {string} id
   * @param {string | null | undefined} text none until speech has been transcribed
   */
  added(id, text) {
    const entry = this.#list.findOrAdd(id, UserEntry);
    if (typeof text === "string") {
      entry.words.textContent = this.lastSaid = text;
      entry.enter("said");
      this.#sinceResume.add(entry);
    } else if (entry.state !== "said") {
      entry.enter("committed");
    }
  }

  /** @param {string} reason why no more will come of the speech that is under way */
  disconnected(reason) {
    this.#dropHeard(`Not sent · ${reason}`);
    for (const entry of this.#inState("committed")) {
      entry.enter("dropped", `Not transcribed · ${reason}`);
    }
  }

  /** @param {Set<string> | null} kept the resumed call's items, or null for a new call */
  connected(kept) {
    for (const [id, entry] of this.#list.all(UserEntry)) {
      if (kept?.has(id) === false && this.#sinceResume.has(entry)) {
        entry.enter("dropped", "Lost by the server");
      }
    }
    this.#sinceResume = new WeakSet();
  }

  /**
   * @param {string} id
   * @param {string} text
   */
  #partial(id, text) {
    const entry = text ? this.#list.findOrAdd(id, UserEntry) : this.#list.find(id, UserEntry);
    if (entry?.state === "heard" || entry?.state === "committed") {
      entry.words.textContent = text || "…";
      entry.enter(entry.state);
    }
  }

  /**
   * @param {string} action
   * @param {string} reason
   */
  #decided(action, reason) {
    const [oldest] = this.#inState("heard");
    if (action === "commit") oldest?.enter("committed");
    if (action === "discard") oldest?.enter("dropped", `Not a turn · ${reason}`);
  }

  /** @param {string} tag */
  #dropHeard(tag) {
    if (this.#speakingId) this.#list.findOrAdd(this.#speakingId, UserEntry);
    this.#speakingId = "";
    for (const entry of this.#inState("heard")) entry.enter("dropped", tag);
  }

  /** @param {import("./entry.js").TurnState} state */
  #inState(state) {
    return this.#list.all(UserEntry).flatMap(([, entry]) => (entry.state === state ? entry : []));
  }
}
