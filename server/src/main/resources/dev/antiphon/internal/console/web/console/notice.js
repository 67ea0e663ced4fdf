import { byId, make } from "./dom.js";

/** @typedef {import("../client/status.js").ErrorCode | "reconnecting" | "file_ready"} Kind */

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
  unreachable: ["No connection", "Check your network, and that the server is running."],
  reconnecting: ["Connection lost", "Trying to resume the call. What you say meanwhile is lost."],
  call_failed: ["The call failed", ""],
  bad_file: ["That file cannot be played", ""],
  file_ready: ["Ready to play", "The browser needs a click before it plays any sound."],
};

/** The one banner that says what is wrong, and offers the way out. */
export class Notice {
  #banner = byId("notice", HTMLElement);
  #form = byId("notice-form", HTMLFormElement);
  #token = byId("token", HTMLInputElement);

  constructor() {
    byId("dismiss", HTMLElement).onclick = () => this.hide();
  }

  /** It is kept in this page alone, and is gone after a reload. */
  get token() {
    return this.#token.value.trim();
  }

  /**
   * @param {Kind} kind
   * @param {string} cause
   * @param {{label: string, run: () => void}} [action]
   */
  show(kind, cause, action) {
    const [title, advice] = WORDS[kind];
    this.#banner.dataset.kind = kind;
    this.#banner.hidden = false;
    byId("notice-words", HTMLElement).replaceChildren(
      make("strong", "", title),
      make("p", "", `${cause} ${advice}`),
    );
    byId("notice-action", HTMLElement).textContent = action?.label ?? "";
    this.#form.hidden = !action;
    this.#form.onsubmit = (event) => {
      event.preventDefault();
      this.hide();
      action?.run();
    };
    this.#token.hidden = kind !== "invalid_api_key";
    if (!this.#token.hidden) {
      this.#token.focus();
      this.#token.select();
    }
  }

  hide() {
    if (this.#banner.contains(document.activeElement)) byId("call", HTMLElement).focus();
    this.#banner.hidden = true;
    delete this.#banner.dataset.kind;
  }
}
