import { explainNewCall, explainResume, isFinal } from "./refusals.js";
import { CallError, route } from "./status.js";

/**
 * @typedef {{type: string, [field: string]: any}} RealtimeEvent
 * @typedef {{token: string, windowMs: number}} Resumption
 *
 * @typedef {"client_closed" | "agent_hung_up" | "expired" | "taken_over" | "failed"
 *   | "disconnected" | "server_stopped" | "overloaded" | "limit_exceeded"} Cause
 *
 * @typedef {object} Listener
 * @property {(resumed: boolean) => void} opened the call goes on, or a new one has begun
 * @property {(event: RealtimeEvent) => void} event
 * @property {(packet: ArrayBuffer) => void} audio
 * @property {(cause: Cause) => void} lost another try follows
 * @property {(cause: Cause, reason: string, error?: CallError) => void} ended
 */

/** Begins the `event_id` of a request whose refusal is expected, and is not passed on. */
export const QUIET = "antiphon.js";

export const OPEN_TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 500;
const LONGEST_RETRY_MS = 8000;
const SHORTEST_PATIENCE_MS = 60_000;
const CHECK_MS = 5000;
const MAX_UNSENT_BYTES = 2 << 20;

/** With the journal down for this many tries, a call without its history is better than none. */
const JOURNAL_TRIES = 3;

const HUNG_UP = 1000;
const GIVEN_UP = 4000;

/** @type {Record<number, Cause | undefined>} */
const CLOSE_CAUSES = {
  1000: "agent_hung_up",
  1001: "server_stopped",
  1008: "limit_exceeded",
  1011: "failed",
  1013: "overloaded",
  4409: "taken_over",
};

/** A call's socket. It resumes the call when that is lost. */
export class Connection {
  /**
   * Null unless the server may still be keeping the call.
   *
   * @type {Resumption | null}
   */
  resumption;
  #address;
  #listener;
  /** @type {WebSocket | null} */
  #socket = null;
  /** @type {WebSocket | null} */
  #adopted = null;
  /** @type {Map<string, (answered: boolean) => void>} */
  #probes = new Map();
  #lastProbe = 0;
  #timer = 0;
  #retries = 0;
  #giveUpAt = 0;
  #silentChecks = 0;
  #journalTries = 0;
  #expired = false;
  #closed = false;

  /**
   * @param {{server: string, token: string}} address
   * @param {Resumption | null} resumption
   * @param {Listener} listener
   */
  constructor(address, resumption, listener) {
    this.#address = address;
    this.resumption = resumption;
    this.#listener = listener;
  }

  /**
   * Tries once: to resume the call if it can be, and otherwise for a new one.
   *
   * @throws {CallError}
   */
  async open() {
    if (this.resumption) {
      if (await this.#resume(this.resumption.token)) return;
      if (!this.#adopted) throw new CallError("call_ended", "The server no longer keeps the call.");
    }
    const { token } = this.#address;
    const offers = token ? [`openai-insecure-api-key.${escapeForSubprotocol(token)}`] : [];
    const refusal = await this.#dial(offers, false);
    if (refusal) throw await explainNewCall(refusal, this.#address);
  }

  /**
   * The resume token goes alone, since a client secret may have expired.
   *
   * @param {string} token
   * @returns {Promise<boolean>} false if the call is gone
   * @throws {CallError} if a later try may succeed
   */
  async #resume(token) {
    const refusal = await this.#dial([`antiphon.resume.${token}`], true);
    if (!refusal) return true;
    const journalIsDown = refusal.reason === "journal_unavailable";
    if (isFinal(refusal) || (journalIsDown && ++this.#journalTries >= JOURNAL_TRIES)) {
      this.resumption = null;
      return false;
    }
    throw explainResume(refusal);
  }

  /**
   * A refused socket opens too, so only its first message shows that there is a call.
   *
   * @param {string[]} credentials
   * @param {boolean} resuming
   * @returns {Promise<CloseEvent | null>} the refusal, if any
   */
  #dial(credentials, resuming) {
    const url = route(this.#address.server, "v1/realtime?refusal=close");
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url, ["antiphon.v1", ...credentials]);
    socket.binaryType = "arraybuffer";
    this.#socket = socket;
    this.#timer = setTimeout(() => socket.close(GIVEN_UP), OPEN_TIMEOUT_MS);
    return new Promise((resolve) => {
      socket.onclose = (refusal) => {
        clearTimeout(this.#timer);
        resolve(this.#closed ? null : refusal);
      };
      socket.onmessage = ({ data }) => {
        clearTimeout(this.#timer);
        resolve(null);
        this.#adopt(socket, resuming);
        if (!this.#closed) this.#receive(data);
      };
    });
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

  /**
   * Gets an answer from the server, by asking for an item that does not exist.
   *
   * @returns {Promise<boolean>} whether all that was sent on this socket has reached the server
   */
  probe() {
    const event_id = `${QUIET}/${++this.#lastProbe}`;
    return new Promise((resolve) => {
      const sent = this.send({ type: "conversation.item.retrieve", item_id: "none", event_id });
      if (sent) this.#probes.set(event_id, resolve);
      else resolve(false);
    });
  }

  /** @param {boolean} forGood false leaves the call on the server, to be resumed */
  close(forGood) {
    this.#closed = true;
    if (forGood) this.resumption = null;
    this.#abandonSocket(this.resumption ? GIVEN_UP : HUNG_UP);
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    this.#silentChecks = 0;
    if (typeof data !== "string") {
      this.#listener.audio(data);
      return;
    }
    const event = JSON.parse(data);
    if (event.type === "antiphon.resume.token") {
      this.resumption = { token: event.token, windowMs: event.window_ms };
    }
    this.#expired ||= event.error?.code === "session_expired";
    const requestId = event.error?.event_id ?? "";
    this.#probes.get(requestId)?.(true);
    this.#probes.delete(requestId);
    if (!requestId.startsWith(QUIET)) this.#listener.event(event);
  }

  /** A page sees no pings, and a dead network closes nothing. So a quiet server is probed. */
  #check() {
    this.#retries = 0; // The back-off resets only once a connection has lasted.
    if (++this.#silentChecks > 3 || (this.#socket?.bufferedAmount ?? 0) > MAX_UNSENT_BYTES) {
      this.#dropped(1006, "");
    } else if (this.#silentChecks === 2) {
      this.probe();
    }
  }

  /**
   * @param {number} code
   * @param {string} reason
   */
  #dropped(code, reason) {
    this.#abandonSocket(GIVEN_UP);
    const cause = this.#expired ? "expired" : (CLOSE_CAUSES[code] ?? "disconnected");
    if (!["disconnected", "server_stopped", "overloaded"].includes(cause)) this.resumption = null;
    if (["agent_hung_up", "taken_over", "expired"].includes(cause)) {
      this.#listener.ended(cause, reason);
    } else if (cause === "failed") {
      const message = "The call failed on the server, whose log has the cause.";
      this.#listener.ended(cause, reason, new CallError("call_failed", message));
    } else {
      if (this.#retries === 0) {
        this.#giveUpAt = Date.now() + Math.max(SHORTEST_PATIENCE_MS, this.resumption?.windowMs ?? 0);
      }
      this.#listener.lost(cause);
      this.#retry(new CallError("unreachable", "The connection keeps dropping."));
    }
  }

  /** @param {CallError} error why the last try failed */
  #retry(error) {
    if (this.#closed) return;
    if (Date.now() >= this.#giveUpAt || !["unreachable", "server_full"].includes(error.code)) {
      this.#listener.ended("disconnected", "", error);
      return;
    }
    const delay = Math.min(LONGEST_RETRY_MS, FIRST_RETRY_MS * 2 ** this.#retries++);
    // Jitter keeps the callers of a restarted server from all coming back at once.
    const jittered = delay * (0.75 + Math.random() / 2);
    this.#timer = setTimeout(() => this.open().catch((next) => this.#retry(next)), jittered);
  }

  /** @param {number} code only 1000 ends the call for good */
  #abandonSocket(code) {
    clearTimeout(this.#timer);
    this.#probes.forEach((resolve) => resolve(false));
    this.#probes.clear();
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

/**
 * Percent-encodes `%`, and what a browser allows in no subprotocol.
 *
 * @param {string} token printable ASCII
 */
function escapeForSubprotocol(token) {
  return token.replace(
    /[^\w!#$&'*+.^`|~-]/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}
