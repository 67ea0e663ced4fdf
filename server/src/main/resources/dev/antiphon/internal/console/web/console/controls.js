import { byId } from "./dom.js";

export const callButton = byId("call", HTMLButtonElement);
export const microphoneButton = byId("microphone", HTMLButtonElement);
export const talkButton = byId("talk", HTMLButtonElement);
export const pushToTalkChoice = byId("push-to-talk", HTMLInputElement);

/** @param {import("../client/antiphon.js").Call | null} call the one under way */
export function showControls(call) {
  const live = call?.state === "live";
  const focused = document.activeElement;
  callButton.className = call ? "danger" : "primary";
  label(callButton, call ? "Hang up" : "Start call");
  talkButton.hidden = !(live && call.hasMicrophone && call.pushToTalk);
  microphoneButton.hidden = !live || !call.codec || !talkButton.hidden;
  microphoneButton.className = call?.muted ? "muted" : "";
  label(microphoneButton, !call?.hasMicrophone ? "Use microphone" : call.muted ? "Unmute" : "Mute");
  if (focused instanceof HTMLButtonElement && focused.hidden) {
    (talkButton.hidden ? callButton : talkButton).focus();
  }

  const state = byId("state", HTMLElement);
  const words = describe(call);
  state.dataset.state = call?.state ?? "ended";
  if (state.textContent !== words) state.textContent = words;
}

/** @param {import("../client/antiphon.js").Call | null} call */
function describe(call) {
  if (!call) return "Not in a call";
  if (call.state !== "live") return call.state === "reconnecting" ? "Reconnecting…" : "Connecting…";
  return `Live · ${call.codec === "opus" ? "Opus" : call.codec === "pcm" ? "PCM" : "text only"}`;
}

/**
 * @param {HTMLButtonElement} button
 * @param {string} text
 */
function label(button, text) {
  /** @type {Element} */ (button.lastElementChild).textContent = text;
}
