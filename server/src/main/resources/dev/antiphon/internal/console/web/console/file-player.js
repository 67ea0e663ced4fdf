import { restFocus } from "./controls.js";
import { nextState } from "./dialler.js";
import { make } from "./dom.js";
import { UserEntry } from "./entry.js";

/** Plays the user's files into the call. One that waits, or did not arrive, is in the transcript. */
export class FilePlayer {
  #dialler;
  #notice;
  #transcript;
  #count = 0;

  /**
   * @param {import("./dialler.js").Dialler} dialler
   * @param {import("./notice.js").Notice} notice
   * @param {import("./transcript.js").Transcript} transcript
   */
  constructor(dialler, notice, transcript) {
    this.#dialler = dialler;
    this.#notice = notice;
    this.#transcript = transcript;
  }

  /** @param {File[]} files */
  play([first, ...others]) {
    this.#play(first, `file-${++this.#count}`);
    for (const file of others) {
      this.#notSent(file, `file-${++this.#count}`, "Not sent · one file at a time");
    }
  }

  /**
   * @param {File} file
   * @param {string} id of its transcript entry
   */
  async #play(file, id) {
    const retry = () => this.#play(file, id);
    if (navigator.userActivation?.hasBeenActive === false) {
      this.#notice.show("file_ready", `${file.name}.`, "Play", retry);
      return;
    }
    this.#entry(file, id).enter("sending", "Sending…");
    const call = await this.#dialler.ensureCall(retry);
    if (!call || (call.state === "reconnecting" && !(await nextState(call)).resumed)) {
      this.#notSent(file, id, "Not sent");
      return;
    }
    this.#transcript.list.remove(id);
    this.#notice.hide();
    if (call.pushToTalk) this.#transcript.replies.interruptedBy("you played a file");
    try {
      if (!(await call.sendFile(file))) this.#notSent(file, id, "Not sent in full");
    } catch (error) {
      if (error instanceof Error) error.message = `${file.name}: ${error.message}`;
      this.#notice.explain(error);
    }
  }

  /**
   * @param {File} file
   * @param {string} id
   * @param {string} tag
   */
  #notSent(file, id, tag) {
    const again = make("button", "", "Send again");
    again.onclick = () => {
      restFocus();
      this.#play(file, id);
    };
    this.#entry(file, id).enter("dropped", tag, again);
  }

  /**
   * @param {File} file
   * @param {string} id
   */
  #entry(file, id) {
    const entry = this.#transcript.list.findOrAdd(id, UserEntry);
    entry.words.textContent = file.name;
    return entry;
  }
}
