import { CallError, checkToken, route, serverStatus } from "./status.js";

/**
 * @typedef {{type: string, [field: string]: any}} RealtimeEvent
 *
 * @typedef {object} Listener
 * @property {(resumed: boolean) => void} opened the call goes on, or a new one has begun
 * @property {(event: RealtimeEvent) => void} event
 * @property {(packet: ArrayBuffer) => void} audio
 * @property {() => void} lost another try follows
 * @property {(reason: string, error?: CallError) => void} ended
 */

/** The `event_id` of a request whose refusal is expected, and is not passed on. */
export const QUIET = "antiphon.js";

const RETRY_DELAYS_MS = [500, 1000, 2000, 4000, 8000, 8000, 8000, 8000, 8000, 8000];
export const OPEN_TIMEOUT_MS = 10_000;
const CHECK_MS = 5000;
const MAX_UNSENT_BYTES = 2 << 20;

/** With the journal down for this many tries, a call without its history is better than none. */
const JOURNAL_TRIES = 3;

// Close codes. A refused resume has 4000 plus its HTTP status.
const HUNG_UP = 1000;
const PAST_A_LIMIT = 1008;
const FAILED = 1011;
const GIVEN_UP = 4000;
const TAKEN_OVER = 4409;
const REFUSED_FOR_GOOD = [4400, 4401, 4403, 4404, 4410];
const KEY_FULL = 4429;

/** A call's socket. It says why it was refused, and resumes the call when it is lost. */
export class Connection {
  #address;
  #listener;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {WebSocket | null} */
  #adopted = null;
  #timer = 0;
  #retries = 0;
  #silentChecks = 0;
  #resumeToken = "";
  #journalTries = 0;
  #expired = false;
  #closed = false;

  /**
   * @param {{server: string, token: string}} address
   * @param {Listener} listener
   */
  constructor(address, listener) {
    checkToken(address.token);
    this.#address = address;
    this.#listener = listener;
  }

  /**
   * Tries once: to resume the call if it can be, and otherwise for a new one.
   *
   * @throws {CallError}
   */
  async open() {
    if (this.#resumeToken && (await this.#resume())) return;
    const { token } = this.#address;
    const socket = this.#dial(token ? [`openai-insecure-api-key.${token}`] : []);
    const opened = await new Promise((resolve) => {
      socket.onopen = () => resolve(true);
      socket.onclose = () => resolve(false);
    });
    clearTimeout(this.#timer);
    if (this.#closed) return;
    if (!opened) {
      throw (await serverStatus(this.#address)).full
        ? new CallError("server_full", "The server is not taking more calls.")
        : new CallError("unreachable", "The server answers, but its WebSocket did not open.");
    }
    this.#adopt(socket, false);
  }

  /**
   * The resume token goes alone, since a client secret may have expired.
   *
   * @returns {Promise<boolean>} false if a new call must take this one's place
   * @throws {CallError} if a later try may succeed
   */
  async #resume() {
    const socket = this.#dial([`antiphon.resume.${this.#resumeToken}`], "?refusal=close");
    /** @type {CloseEvent | null} */
    const refusal = await new Promise((resolve) => {
      socket.onclose = resolve;
      socket.onmessage = ({ data }) => {
        clearTimeout(this.#timer);
        this.#adopt(socket, true);
        this.#receive(data);
        resolve(null);
      };
    });
    if (!refusal || this.#closed) return true;
    clearTimeout(this.#timer);
    const { code, reason } = refusal;
    const journalIsDown = reason === "journal_unavailable";
    if (REFUSED_FOR_GOOD.includes(code) || (journalIsDown && ++this.#journalTries >= JOURNAL_TRIES)) {
      this.#resumeToken = "";
      return false;
    }
    throw code === KEY_FULL
      ? new CallError("server_full", "The server is not taking more calls.")
      : new CallError("unreachable", "The server does not answer, or has no room.");
  }

  /** @param {string[]} credentials */
  #dial(credentials, query = "") {
    const url = route(this.#address.server, `v1/realtime${query}`);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url, ["antiphon.v1", ...credentials]);
    socket.binaryType = "arraybuffer";
    this.#socket = socket;
    this.#timer = setTimeout(() => socket.close(GIVEN_UP), OPEN_TIMEOUT_MS);
    return socket;
  }

  /**
   * @param {WebSocket} socket
   * @param {boolean} resumed
   */
  #adopt(socket, resumed) {
    this.#adopted = socket;
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = ({ code, reason }) => this.#dropped(code, reason);
    this.#silentChecks = this.#journalTries = 0;
    this.#timer = setInterval(() => this.#check(), CHECK_MS);
    this.#listener.opened(resumed);
  }

  /**
   * @param {RealtimeEvent | ArrayBuffer} message
   * @returns {boolean} false if there is no connection
   */
  send(message) {
    if (this.#socket !== this.#adopted || this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(message instanceof ArrayBuffer ? message : JSON.stringify(message));
    return true;
  }

  close() {
    this.#closed = true;
    this.#abandonSocket(HUNG_UP);
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    this.#silentChecks = 0;
    if (typeof data !== "string") {
      this.#listener.audio(data);
      return;
    }
    const event = JSON.parse(data);
    if (event.type === "antiphon.resume.token") this.#resumeToken = event.token;
    this.#expired ||= event.error?.code === "session_expired";
    if (event.error?.event_id !== QUIET) this.#listener.event(event);
  }

  /** A page sees no pings, and a dead network closes nothing. So a quiet server is asked to speak. */
  #check() {
    this.#retries = 0; // Only a connection that has lasted earns the short delays back.
    if (++this.#silentChecks > 3 || (this.#socket?.bufferedAmount ?? 0) > MAX_UNSENT_BYTES) {
      this.#dropped(1006, "");
    } else if (this.#silentChecks === 2) {
      this.send({ type: "conversation.item.retrieve", item_id: "none", event_id: QUIET });
    }
  }

  /**
   * @param {number} code
   * @param {string} reason
   */
  #dropped(code, reason) {
    this.#abandonSocket(GIVEN_UP);
    if (code === PAST_A_LIMIT) this.#resumeToken = "";
    if (code === HUNG_UP || code === TAKEN_OVER || this.#expired) {
      this.#listener.ended(reason);
    } else if (code === FAILED) {
      const message = "The call failed on the server, whose log has the cause.";
      this.#listener.ended(reason, new CallError("call_failed", message));
    } else {
      this.#listener.lost();
      this.#retry(new CallError("unreachable", "The connection keeps dropping."));
    }
  }

  /** @param {CallError} error why the last try failed */
  #retry(error) {
    if (this.#closed) return;
    const delay = RETRY_DELAYS_MS[this.#retries++];
    if (delay === undefined || !["unreachable", "server_full"].includes(error.code)) {
      this.#listener.ended("", error);
      return;
    }
    // Jitter keeps the callers of a restarted server from all coming back at once.
    const jittered = delay * (0.75 + Math.random() / 2);
    this.#timer = setTimeout(() => this.open().catch((next) => this.#retry(next)), jittered);
  }

  /** @param {number} code only 1000 ends the call for good */
  #abandonSocket(code) {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = null;
    if (socket) {
      // One that is still opening keeps its `onclose`, which settles `open`.
      if (socket === this.#adopted) socket.onclose = null;
      socket.onmessage = null;
      socket.close(code);
    }
  }
}
