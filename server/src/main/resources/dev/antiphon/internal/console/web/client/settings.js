const DEFAULT_DETECTION = { type: "semantic_vad" };

/** A call's session settings, kept so that a new connection can be given them. */
export class Settings {
  /**
   * The page's settings at first, and then the latest from the server.
   *
   * @type {Record<string, any>}
   */
  #session;
  /** Undefined until the page chooses. The server or a client secret decides meanwhile. */
  #detection;
  /** Whether the server was last in push-to-talk. A client secret can hold it to either mode. */
  serverPushToTalk = false;

  /** @param {Record<string, any>} session */
  constructor(session) {
    this.#session = session;
    this.pushToTalk = session.audio?.input?.turn_detection === null;
    this.#detection = this.pushToTalk ? DEFAULT_DETECTION : session.audio?.input?.turn_detection;
  }

  /** @param {ReturnType<Settings["snapshot"]>} snapshot */
  static restore({ session, detection, pushToTalk }) {
    const settings = new Settings(session);
    settings.#detection = detection;
    settings.pushToTalk = pushToTalk;
    return settings;
  }

  snapshot() {
    return { session: this.#session, detection: this.#detection, pushToTalk: this.pushToTalk };
  }

  /** @param {Record<string, any>} session */
  created(session) {
    const detection = session.audio.input.turn_detection;
    this.serverPushToTalk = detection === null;
    if (!this.#chosen) this.pushToTalk = this.serverPushToTalk;
    this.#detection ??= detection ?? DEFAULT_DETECTION;
  }

  /** @param {Record<string, any>} session */
  confirmed(session) {
    this.#session = session;
    this.serverPushToTalk = session.audio.input.turn_detection === null;
    this.#detection = session.audio.input.turn_detection ?? this.#detection;
  }

  turnTaking() {
    const detection = this.#detection ?? DEFAULT_DETECTION;
    return { audio: { input: { turn_detection: this.pushToTalk ? null : detection } } };
  }

  get #chosen() {
    return this.pushToTalk || this.#detection !== undefined;
  }

  /**
   * Separate updates, so that a refused setting of the page's cannot take the formats with it.
   *
   * @param {object | undefined} format none if there is no sound
   */
  all(format) {
    const transcription = this.#session.audio?.input?.transcription === null ? null : {};
    const media = format
      ? { audio: { input: { format, transcription }, output: { format } } }
      : { output_modalities: ["text"] };
    return this.#chosen ? [this.#session, media, this.turnTaking()] : [this.#session, media];
  }
}
