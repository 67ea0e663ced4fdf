// A browser's end of an Antiphon call. What this file exports is the public API: see docs/use/browser.md.
import { Connection } from "./connection.js";
import { History } from "./history.js";
import { Settings } from "./settings.js";
import { openSound } from "./sound.js";
import { CallError, OWN_SERVER, checkToken } from "./status.js";
import { TypedMessages } from "./typed-messages.js";
import { RELEASE_TAIL_MS, Uplink } from "./uplink.js";

export { CallError, serverStatus } from "./status.js";

/**
 * @typedef {import("./connection.js").RealtimeEvent} RealtimeEvent
 * @typedef {import("./connection.js").Cause} Cause
 * @typedef {"new" | "connecting" | "live" | "reconnecting" | "ended"} State
 *
 * @typedef {object} Events
 * @property {{state: State, resumed?: true, cause?: Cause, reason?: string, error?: CallError}} state
 * @property {RealtimeEvent} event
 * @property {{positionMs: number, at: number, level: number}} input
 * @property {import("./speaker.js").Played} playback
 * @property {import("./typed-messages.js").Delivery} delivery
 * @property {{suspended: boolean}} audio
 * @property {{pushToTalk: boolean}} mode
 *
 * @typedef {object} Snapshot Plain JSON. Its fields are not public.
 * @property {import("./connection.js").Resumption} resumption
 * @property {ReturnType<Settings["snapshot"]>} settings
 * @property {string[]} arrived
 * @property {import("./typed-messages.js").Message[]} pending
 * @property {boolean} muted
 *
 * @typedef {object} Options
 * @property {string} [server] its http or https URL; by default, where this module came from
 * @property {string} [token] a client secret, or one of the server's API keys
 * @property {object} [session] settings, as in `session.update`
 * @property {boolean} [opus] false to use PCM even where the browser has Opus
 * @property {Snapshot | null} [resume] an earlier `Call`'s, to go on with that call
 */

/** @type {Record<string, "pause" | "resume" | "clear" | undefined>} */
const PLAYBACK_ORDERS = {
  "antiphon.playback.paused": "pause",
  "antiphon.playback.resumed": "resume",
  "antiphon.playback.cleared": "clear",
};

/** One call, from `start` until it has ended. */
export class Call {
  #options;
  #events = new EventTarget();
  /** @type {State} */
  #state = "new";
  #connection;
  /** @type {import("./sound.js").Sound | undefined} */
  #sound;
  #uplink = new Uplink(() => false);
  #settings;
  #history;
  #typed;
  #muted;
  #pressed = false;
  #modeRequests = 0;

  /** @param {Options} [options] */
  constructor({ server = OWN_SERVER, token = "", session = {}, opus = true, resume } = {}) {
    this.#options = { server, token, opus };
    this.#connection = this.#newConnection(resume?.resumption ?? null);
    this.#settings = resume ? Settings.restore(resume.settings) : new Settings(session);
    this.#history = new History(resume?.arrived ?? []);
    this.#typed = new TypedMessages(
      resume?.pending ?? [],
      (messages) => this.#uplink.text(messages),
      (delivery) => this.#emit("delivery", delivery),
    );
    this.#muted = resume?.muted ?? false;
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(detail: Events[Name]) => void} listener
   * @returns {() => void} removes the listener
   */
  on(name, listener) {
    const unwrap = (/** @type {Event} */ event) =>
      listener(/** @type {CustomEvent} */ (event).detail);
    this.#events.addEventListener(name, unwrap);
    return () => this.#events.removeEventListener(name, unwrap);
  }

  get state() {
    return this.#state;
  }

  /** Null before the start, and in an insecure context, where replies come as text. */
  get codec() {
    return this.#sound?.codec.name ?? null;
  }

  get hasMicrophone() {
    return this.#sound?.capture.hasMicrophone ?? false;
  }

  /** Whether the browser is holding back the call's sound, as it may until a click. */
  get audioSuspended() {
    return this.#sound?.suspended ?? false;
  }

  get muted() {
    return this.#muted;
  }

  set muted(muted) {
    this.#muted = muted;
    this.#sound?.capture.mute(muted);
  }

  get pushToTalk() {
    return this.#settings.pushToTalk;
  }

  set pushToTalk(on) {
    if (on !== this.pushToTalk) this.#sound?.capture.stopFile();
    this.#pressed &&= on;
    this.#settings.pushToTalk = on;
    this.#update(this.#settings.turnTaking());
    this.#checkMode();
  }

  /**
   * Call it from a click or a key press.
   *
   * @throws {CallError} with which the call has also ended
   */
  async start({ microphone = true } = {}) {
    if (this.#state !== "new") throw new Error("A Call starts once. Make a new one.");
    this.#enter({ state: "connecting" });
    this.#typed.announce();
    try {
      checkToken(this.#options.token);
      if (isSecureContext) this.#sound = await this.#openSound();
      this.muted = this.#muted;
      if (microphone && this.state !== "ended") await this.openMicrophone();
      if (this.state === "ended")
        this.#sound?.close(); // Hung up while it was opening.
      else await this.#connection.open();
    } catch (cause) {
      const error = cause instanceof CallError ? cause : new CallError("call_failed", `${cause}`);
      this.#end("failed", "", error);
      throw error;
    }
  }

  /** For a call that started without one. */
  async openMicrophone() {
    const lost = new CallError("microphone_unavailable", "The microphone was disconnected.");
    const { capture, resume } = this.#requireSound();
    await capture.openMicrophone(() => this.#end("failed", "", lost));
    resume(); // A page that is capturing may play without a click.
  }

  hangUp() {
    this.#end("client_closed", "");
  }

  /**
   * What a new `Call` needs to resume this one. It holds a credential for the call.
   *
   * @returns {Snapshot | null} null if the call cannot be resumed
   */
  snapshot() {
    const { resumption } = this.#connection;
    return (
      resumption && {
        resumption,
        settings: this.#settings.snapshot(),
        arrived: this.#history.snapshot(),
        pending: this.#typed.pending,
        muted: this.#muted,
      }
    );
  }

  /** Begins a push-to-talk turn, and stops any reply. */
  press() {
    this.#sound?.resume();
    if (!this.pushToTalk) return;
    this.#pressed = true;
    this.#sound?.capture.stopFile();
    this.#uplink.press();
  }

  release() {
    this.#pressed = false;
    this.#uplink.release();
  }

  /**
   * Stops any reply, and asks for an answer to this text.
   *
   * @param {string} text
   * @param {{queue?: boolean}} [options] with `queue`, a call that is reconnecting takes it too
   * @returns {boolean} false if the call is not live
   */
  sendText(text, { queue = false } = {}) {
    this.#sound?.resume();
    const open = this.#state === "live" || (queue && this.#state === "reconnecting");
    return open && this.#typed.add(text);
  }

  /**
   * Plays a recording into the call in real time, and resolves at its end.
   *
   * @param {Blob} file
   * @returns {Promise<boolean>} whether all of it reached the server
   */
  async sendFile(file) {
    const { capture, resume } = this.#requireSound();
    resume();
    const recording = await capture.decode(file);
    if (this.#state !== "live") return false;
    const uplink = this.#uplink;
    if (this.pushToTalk) uplink.press();
    if (!(await capture.play(recording))) return false;
    uplink.release();
    await new Promise((resolve) => setTimeout(resolve, 2 * RELEASE_TAIL_MS)); // Its last frames.
    return uplink === this.#uplink && this.#connection.probe();
  }

  /**
   * @param {RealtimeEvent} event any client event of the Realtime protocol
   * @returns {boolean} false if the call is not live
   */
  send(event) {
    return this.#connection.send(event);
  }

  #requireSound() {
    if (!isSecureContext) {
      throw new CallError("insecure_context", "Browsers allow audio only on HTTPS or localhost.");
    }
    if (!this.#sound) throw new Error("The call has not started.");
    return this.#sound;
  }

  #openSound() {
    return openSound(this.#options.opus, {
      captured: (packet, moment) => {
        if (this.#uplink.audio(packet, moment.at, this.pushToTalk)) {
          this.#emit("input", { ...moment, positionMs: this.#uplink.positionMs });
        }
      },
      played: (played) => this.#emit("playback", played),
      report: (item_id, played_ms) =>
        this.send({ type: "antiphon.playback.report", item_id, played_ms }),
      failed: (error) =>
        this.#end("failed", "", new CallError("call_failed", `Opus failed: ${error.message}`)),
      suspended: (suspended) => this.#emit("audio", { suspended }),
    });
  }

  /** @param {import("./connection.js").Resumption | null} resumption */
  #newConnection(resumption) {
    return new Connection(this.#options, resumption, {
      opened: (resumed) => {
        this.#uplink = new Uplink((message) => this.#connection.send(message));
        for (const session of this.#settings.all(this.#sound?.codec.format)) this.#update(session);
        this.#checkMode();
        if (this.#pressed) this.#uplink.press();
        if (!resumed) this.#typed.newCall();
        if (this.#state === "ended") return; // A listener has hung up.
        this.#enter(resumed ? { state: "live", resumed } : { state: "live" });
      },
      event: (event) => this.#receive(event),
      audio: (packet) => this.#sound?.receive(packet),
      lost: (cause) => {
        this.#sound?.speaker.obey("clear");
        this.#sound?.capture.stopFile();
        this.#typed.disconnected();
        this.#enter({ state: "reconnecting", cause });
      },
      ended: (cause, reason, error) => this.#end(cause, reason, error),
    });
  }

  /** Takes the server's mode, once that has answered the latest request for one. */
  async #checkMode() {
    const request = ++this.#modeRequests;
    if (!(await this.#connection.probe()) || request !== this.#modeRequests) return;
    const pushToTalk = this.#settings.serverPushToTalk;
    if (pushToTalk !== this.pushToTalk) {
      this.#settings.pushToTalk = pushToTalk;
      this.#pressed = false;
      this.#emit("mode", { pushToTalk });
    }
  }

  /** @param {object} session */
  #update(session) {
    this.send({ type: "session.update", session });
  }

  /** @param {RealtimeEvent} event */
  #receive(event) {
    const order = PLAYBACK_ORDERS[event.type];
    if (order) {
      this.#sound?.speaker.obey(order);
    } else if (event.type === "response.content_part.added" && event.part.type === "audio") {
      this.#sound?.speaker.begin(event.item_id);
    } else if (event.type === "response.created" && event.response.conversation_id) {
      this.#uplink.responseId = event.response.id;
    } else if (event.type === "response.done" && event.response.id === this.#uplink.responseId) {
      this.#uplink.responseId = undefined;
    } else if (event.type === "session.updated") {
      this.#settings.confirmed(event.session);
    } else if (event.type === "session.created") {
      this.#settings.created(event.session);
    }
    for (const answer of this.#history.take(event)) this.send(answer);
    this.#typed.take(event);
    this.#emit("event", event);
  }

  /**
   * @param {Cause} cause
   * @param {string} reason
   * @param {CallError} [error]
   */
  #end(cause, reason, error) {
    if (this.#state === "ended") return;
    this.#state = "ended";
    this.#connection.close(cause === "client_closed");
    this.#sound?.close();
    this.#typed.ended();
    this.#enter({ state: "ended", cause, reason, error });
  }

  /** @param {Events["state"]} change */
  #enter(change) {
    this.#state = change.state;
    this.#emit("state", change);
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {Events[Name]} detail
   */
  #emit(name, detail) {
    this.#events.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
