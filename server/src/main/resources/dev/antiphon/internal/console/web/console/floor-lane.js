/** Frames are 20 ms apart, so a side that is quiet for this long has stopped. */
const QUIET_MS = 200;

/**
 * Says who holds the floor. The server reports that, except in the cascade's push-to-talk, which
 * has no turn manager: there it is whoever is making a sound.
 */
export class FloorLane {
  #changed;
  #shown = "idle";
  #servers = "idle";
  #bySound = false;
  /** The timer of each side that is making a sound, or 0. */
  #sounding = { user: 0, agent: 0 };

  /** @param {(state: string) => void} changed */
  constructor(changed) {
    this.#changed = changed;
  }

  /**
   * @param {import("../client/connection.js").RealtimeEvent} event
   * @param {boolean} cascade
   */
  take(event, cascade) {
    if (event.type === "antiphon.floor") this.#servers = event.state;
    if (event.session) this.#bySound = cascade && event.session.audio.input.turn_detection === null;
    this.#show();
  }

  /** @param {"user" | "agent"} side */
  sound(side) {
    if (!this.#bySound) return;
    clearTimeout(this.#sounding[side]);
    this.#sounding[side] = setTimeout(() => {
      this.#sounding[side] = 0;
      this.#show();
    }, QUIET_MS);
    this.#show();
  }

  disconnected() {
    this.#servers = "idle";
    this.#bySound = false;
    this.#show();
  }

  #show() {
    const { user, agent } = this.#sounding;
    const bySound = user ? (agent ? "dual" : "listen") : agent ? "speak" : "idle";
    const state = this.#bySound ? bySound : this.#servers;
    if (state !== this.#shown) this.#changed(state);
    this.#shown = state;
  }
}
