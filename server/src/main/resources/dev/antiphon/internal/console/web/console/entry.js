import { make } from "./dom.js";

/** One message on the page. */
export class Entry {
  words = make("span", "words");
  tag = make("span", "tag");
  /** Whether the turn manager has yet to say what it was. */
  undecided = false;
  lastPiece = "";
  playedMs = 0;
  playedAt = -Infinity;
  /** @type {string | null} */
  cutReason = null;

  /** @param {"user" | "agent"} role */
  constructor(role) {
    const who = make("span", "who", role === "user" ? "You: " : "Agent: ");
    this.element = make("li", role, who, this.words, this.tag);
  }

  /**
   * Nothing aligns words with audio, so the mark follows the sentence that was playing.
   *
   * @param {number} heardLength of the whole sentences that were played
   * @param {string} reason
   */
  cut(heardLength, reason) {
    const text = this.words.textContent;
    const rest = text.slice(heardLength).trimStart();
    const unfinished = make("span", "unfinished", rest.trimEnd());
    unfinished.title = "Not played to its end";
    this.words.replaceChildren(text.slice(0, text.length - rest.length), unfinished);
    this.cutReason = reason;
    this.showCut();
  }

  showCut() {
    if (this.cutReason === null) return;
    const position = this.playedMs > 0 ? ` at ${(this.playedMs / 1000).toFixed(1)} s` : "";
    this.tag.textContent = `Cut${position}${this.cutReason && ` · ${this.cutReason}`}`;
  }
}
