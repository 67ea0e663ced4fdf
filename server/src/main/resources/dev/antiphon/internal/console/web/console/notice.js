import { CallError } from "../client/antiphon.js";
import { restFocus } from "./controls.js";
import { byId, make } from "./dom.js";

/**
 * @typedef {import("../client/status.js").ErrorCode | "token_full" | "reconnecting" | "redialling"
 *   | "dropped" | "resumable" | "audio_suspended" | "file_ready"} Kind
 */

/** @type {Record<Kind, [title: string, advice: string]>} */
const WORDS = {
  microphone_refused: [
    "The microphone is blocked",
    "Allow it in this site's settings, beside the address bar. You can still type or drop a file.",
  ],
  microphone_unavailable: ["No microphone", "You can still type or drop a file."],
  insecure_context: [
    "No audio on this address",
    "Use an HTTPS proxy, or forward the port to localhost. You can still type, and read the replies.",
  ],
  invalid_api_key: ["Token needed", "Enter one of VOICEAGENT_API_KEYS, or a client secret."],
  origin_not_allowed: ["This address is not allowed", "Or open the console on localhost."],
  server_full: ["The server is full", "Try again shortly, or raise VOICEAGENT_MAX_CALLS."],
  token_full: ["Too many calls", "End one of them, and try again."],
  unreachable: ["No connection", "Check your network, and that the server is running."],
  reconnecting: ["Connection lost", "Trying to resume the call. You can type, but speech is lost."],
  dropped: ["No connection", "Try again to resume the call, if the server still keeps it."],
  redialling: ["Connection lost", "This call cannot be resumed. Trying to start a new one."],
  resumable: ["This tab was in a call", "The server may still be keeping it."],
  audio_suspended: ["Sound is paused", "The browser needs a click before the call can be heard."],
  call_ended: ["The call is over", "A new one starts without its history."],
  call_failed: ["The call failed", ""],
  bad_file: ["That file cannot be played", ""],
  file_ready: ["Ready to play", "The browser needs a click before it plays any sound."],
};

/** @type {Partial<Record<Kind, string>>} */
const RETRY_LABELS = { invalid_api_key: "Use token", call_ended: "Start a new call" };

/** The one banner that says what is wrong, and offers a remedy. */
export class Notice {
  #banner = byId("notice", HTMLElement);
  #form = byId("notice-form", HTMLFormElement);
  #token = byId("token", HTMLInputElement);

  constructor() {
    byId("dismiss", HTMLElement).onclick = () => this.hide();
  }

  /** A token that was typed is kept in this page alone, and is gone after a reload. */
  get token() {
    return this.#token.value.trim();
  }

  set token(token) {
    this.#token.value = token;
  }

  /**
   * @param {unknown} error anything but a `CallError` is thrown on
   * @param {() => void} [retry]
   * @param {boolean} [resumes] whether `retry` goes on with the same call
   */
  explain(error, retry, resumes = false) {
    if (!(error instanceof CallError)) throw error;
    const kind = error.status === 429 ? "token_full" : error.code;
    const label = retry && kind !== "insecure_context" ? (RETRY_LABELS[kind] ?? "Try again") : "";
    const dropped = resumes && kind === "unreachable";
    this.show(dropped ? "dropped" : kind, error.message, label, retry);
  }

  /**
   * @param {Kind} kind
   * @param {string} [cause]
   * @param {string} [label] its button's, if it has one
   * @param {() => void} [action]
   */
  show(kind, cause = "", label = "", action = undefined) {
    const [title, advice] = WORDS[kind];
    this.#banner.dataset.kind = kind;
    this.#banner.hidden = false;
    byId("notice-words", HTMLElement).replaceChildren(
      make("strong", "", title),
      make("p", "", `${cause} ${advice}`),
    );
    byId("notice-action", HTMLElement).textContent = label;
    this.#form.hidden = !label;
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.hide();
      action?.();
    };
    this.#token.hidden = kind !== "invalid_api_key";
    if (!this.#token.hidden) {
      this.#token.focus();
      this.#token.select();
    }
  }

  /** @param {Kind} [kind] the only one to hide */
  hide(kind) {
    if (kind && kind !== this.#banner.dataset.kind) return;
    if (this.#banner.contains(document.activeElement)) restFocus();
    this.#banner.hidden = true;
    delete this.#banner.dataset.kind;
  }
}
