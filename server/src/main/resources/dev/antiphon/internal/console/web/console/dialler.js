import { Call } from "../client/antiphon.js";
import { pushToTalkChoice, showControls } from "./controls.js";
import { store } from "./tab-storage.js";

/** Owns the page's call: starts or resumes it, shows its state, and keeps it for a reload. */
export class Dialler {
  /** @type {Call | null} */
  call = null;
  #notice;
  #panels;
  /** @type {import("../client/antiphon.js").Snapshot | null} */
  #snapshot = null;
  #microphone = false;

  /**
   * @param {import("./notice.js").Notice} notice
   * @param {import("./panels.js").Panels} panels
   */
  constructor(notice, panels) {
    this.#notice = notice;
    this.#panels = panels;
  }

  startNew() {
    this.#snapshot = null;
    this.#redial(true);
  }

  /** @param {import("./tab-storage.js").SavedCall} saved */
  resume({ snapshot, microphone, pushToTalk, cuts, status }) {
    if (this.call) return;
    this.#snapshot = snapshot;
    this.#panels.transcript.earlierCuts = cuts;
    if (status) this.#panels.showStatus(status);
    pushToTalkChoice.checked = pushToTalk;
    this.#redial(microphone);
  }

  /**
   * Text and files need no microphone, so they start a call without asking for one.
   *
   * @param {() => void} retry what the user may do if that fails
   * @returns {Promise<Call | null>} once it is no longer connecting
   */
  async ensureCall(retry) {
    const call = this.call ?? this.#dial(false, retry);
    if (call.state === "connecting") await nextState(call);
    return call.state === "ended" ? null : call;
  }

  /** Shows the call as it is, and saves it. */
  refresh() {
    showControls(this.call);
    if (this.call) this.#save(this.call);
  }

  /** @param {boolean} microphone */
  #redial(microphone) {
    if (!this.call) this.#dial(microphone, () => this.#redial(microphone));
  }

  /**
   * @param {boolean} microphone
   * @param {() => void} retry
   */
  #dial(microphone, retry) {
    const call = new Call({ token: this.#notice.token, resume: this.#snapshot });
    this.call = call;
    this.#microphone = microphone;
    call.pushToTalk = pushToTalkChoice.checked;
    call.muted &&= !call.pushToTalk;
    this.#panels.follow(call);
    call.on("state", ({ state, error }) => {
      this.#save(call);
      if (state === "ended") this.call = null;
      showControls(this.call);
      if (error) this.#notice.explain(error, retry, this.#snapshot !== null);
      else if (state === "reconnecting") this.#notice.show(this.#snapshot ? state : "redialling");
      else this.#notice.hide();
      if (state === "live") {
        retry = () => this.#redial(this.#microphone);
        this.#showAudio(call);
        this.#panels.loadStatus(this.#notice.token).catch(() => {}); // It may have other providers.
      }
    });
    call.on("audio", () => this.#showAudio(call));
    call.on("mode", ({ pushToTalk }) => {
      const mode = pushToTalk ? "push-to-talk" : "hands-free";
      this.#panels.transcript.note(`The server keeps this call in ${mode} mode.`);
      this.refresh();
    });
    call.on("delivery", () => this.#save(call));
    call.on("event", () => this.refresh());
    call.start({ microphone }).catch(() => {}); // The state's listener has shown it.
    return call;
  }

  /** @param {Call} call */
  #showAudio(call) {
    if (!call.audioSuspended) this.#notice.hide("audio_suspended");
    // The module resumes its audio at any click.
    else if (call.state === "live") this.#notice.show("audio_suspended", "", "Turn sound on");
  }

  /** @param {Call} call */
  #save(call) {
    const snapshot = (this.#snapshot = call.snapshot());
    const microphone = (this.#microphone ||= call.hasMicrophone);
    const { status, transcript } = this.#panels;
    const { pushToTalk } = call;
    store("call", snapshot && { snapshot, microphone, pushToTalk, status, cuts: transcript.cuts() });
  }
}

/**
 * @param {Call} call
 * @returns {Promise<import("../client/antiphon.js").Events["state"]>}
 */
export function nextState(call) {
  return new Promise((resolve) => {
    const stop = call.on("state", (change) => {
      stop();
      resolve(change);
    });
  });
}
