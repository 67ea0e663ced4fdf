import { byId } from "./dom.js";

export const callButton = byId("call", HTMLButtonElement);
export const microphoneButton = byId("microphone", HTMLButtonElement);
export const talkButton = byId("talk", HTMLButtonElement);
export const pushToTalkChoice = byId("push-to-talk", HTMLInputElement);
const handsFreeChoice = byId("hands-free", HTMLInputElement);

/** Where focus rests during a call: no key does harm there, and Space is still push-to-talk. */
const transcript = byId("scroller", HTMLElement);

/** The longest gap between the halves of a double click, on most systems. */
const DOUBLE_CLICK_MS = 500;

let inCall = false;
let settleTimer = 0;

/**
 * Starting or ending a call changes what is under the pointer. So the second half of a double
 * click, and a key's repeats, press nothing.
 *
 * @param {HTMLButtonElement} button
 * @param {() => void} pressed
 */
export function onPress(button, pressed) {
  button.onkeydown = (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  };
  button.onclick = ({ detail }) => {
    if (button.ariaDisabled !== "true" && !(button === callButton && detail > 1)) pressed();
  };
}

callButton.onmousedown = (event) => event.preventDefault(); // A click must not leave focus on it.

/** Gives focus to the control that is likely to be wanted next, which is never Hang up. */
export function restFocus() {
  const next = !inCall ? callButton : talkButton.hidden ? transcript : talkButton;
  next.focus({ preventScroll: true });
}

/** @param {import("../client/antiphon.js").Call | null} call the one under way */
export function showControls(call) {
  const focused = document.activeElement;
  const began = call !== null && !inCall;
  if (inCall !== (call !== null)) ignorePressesBriefly();
  inCall = call !== null;

  // The controls keep their places while the call reconnects.
  const joined = call?.state === "live" || call?.state === "reconnecting";
  const canTalk = joined && call.hasMicrophone && call.pushToTalk;
  const talkAppeared = canTalk && talkButton.hidden;
  callButton.className = call ? "danger" : "primary";
  label(callButton, call ? "Hang up" : "Start call");
  talkButton.hidden = !canTalk;
  microphoneButton.hidden = !joined || !call.codec || canTalk;
  microphoneButton.className = call?.muted ? "muted" : "";
  label(microphoneButton, !call?.hasMicrophone ? "Use microphone" : call.muted ? "Unmute" : "Mute");
  if (call) (call.pushToTalk ? pushToTalkChoice : handsFreeChoice).checked = true;

  if (focused instanceof HTMLButtonElement && focused.hidden) {
    // Space may still be down, and must not start a call either.
    (talkButton.hidden ? transcript : talkButton).focus({ preventScroll: true });
  } else if ((began && focused === callButton) || (talkAppeared && focused === transcript)) {
    restFocus();
  }

  const state = byId("state", HTMLElement);
  const words = describe(call);
  state.dataset.state = call?.state ?? "ended";
  if (state.textContent !== words) state.textContent = words;
}

/** @param {string} pipeline some services have no push-to-talk, or are sent no text */
export function offerOnlyWhatWorks(pipeline) {
  const handsFreeOnly = pipeline === "doubao-duplex";
  byId("mode", HTMLElement).hidden = handsFreeOnly;
  if (handsFreeOnly) handsFreeChoice.checked = true;
  const box = byId("text", HTMLInputElement);
  box.disabled = handsFreeOnly || pipeline === "doubao-translate";
  box.placeholder = box.disabled ? "This service takes only speech" : "Type a message";
}

function ignorePressesBriefly() {
  callButton.ariaDisabled = microphoneButton.ariaDisabled = "true";
  clearTimeout(settleTimer);
  settleTimer = setTimeout(() => {
    callButton.ariaDisabled = microphoneButton.ariaDisabled = null;
  }, DOUBLE_CLICK_MS);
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
  const span = /** @type {Element} */ (button.lastElementChild);
  if (span.textContent !== text) span.textContent = text;
}
