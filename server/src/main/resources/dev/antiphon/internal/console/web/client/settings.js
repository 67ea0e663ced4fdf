/** A call's session settings, kept so that a new connection can be given them. */
export class Settings {
  /**
   * The page's at first, and then the server's last word.
   *
   * @type {Record<string, any>}
   */
  #session;
  #detection;

  /** @param {Record<string, any>} session */
  constructor(session) {
    this.#session = session;
    this.pushToTalk = session.audio?.input?.turn_detection === null;
    this.#detection = session.audio?.input?.turn_detection ?? { type: "semantic_vad" };
  }

  /** @param {Record<string, any>} session */
  confirmed(session) {
    this.#session = session;
    this.#detection = session.audio.input.turn_detection ?? this.#detection;
  }

  turnTaking() {
    return { audio: { input: { turn_detection: this.pushToTalk ? null : this.#detection } } };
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
    return [this.#session, media, this.turnTaking()];
  }
}
