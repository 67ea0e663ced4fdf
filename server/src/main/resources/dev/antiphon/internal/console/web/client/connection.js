import { CallError, checkToken, route, serverStatus } from "./status.js";

/**
 * @typedef {{type: string, [field: string]: any}} RealtimeEvent
 *
 * @typedef {object} Listener
 * @property {() => void} opened a new call has begun on the server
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

/** A call's socket. It says why it was refused, and dials again when it is lost. */
export class Connection {
  #address;
  #listener;
  /** @type {WebSocket | null} */
  #socket = null;
  #timer = 0;
  #retries = 0;
  #silentChecks = 0;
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
   * Tries once.
   *
   * @throws {CallError}
   */
  async open() {
    const { server, token } = this.#address;
    const url = route(server, "v1/realtime");
    url.protocol = url.protocol.replace("http", "ws");
    const key = token ? [`openai-insecure-api-key.${token}`] : [];
    const socket = new WebSocket(url, ["antiphon.v1", ...key]);
    socket.binaryType = "arraybuffer";
    this.#socket = socket;
    this.#timer = setTimeout(() => socket.close(), OPEN_TIMEOUT_MS);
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
    socket.onmessage = ({ data }) => this.#receive(data);
    socket.onclose = ({ code, reason }) => this.#dropped(code, reason);
    this.#silentChecks = 0;
    this.#timer = setInterval(() => this.#check(), CHECK_MS);
    this.#listener.opened();
  }

  /**
   * @param {RealtimeEvent | ArrayBuffer} message
   * @returns {boolean} false if there is no connection
   */
  send(message) {
    if (this.#socket?.readyState !== WebSocket.OPEN) return false;
    this.#socket.send(message instanceof ArrayBuffer ? message : JSON.stringify(message));
    return true;
  }

  close() {
    this.#closed = true;
    this.#abandonSocket();
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    this.#silentChecks = 0;
    if (typeof data !== "string") {
      this.#listener.audio(data);
      return;
    }
    const event = JSON.parse(data);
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
    this.#abandonSocket();
    if (code === 1000 || this.#expired) {
      this.#listener.ended(reason);
    } else if (code === 1011) {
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

  #abandonSocket() {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = null;
    if (socket) {
      if (socket.onmessage) socket.onmessage = socket.onclose = null;
      socket.close(1000);
    }
  }
}
