// Turns what the user does into a call, and a call's failures into notices.
import { Call, CallError, serverStatus } from "../client/antiphon.js";
import { onFile, onText } from "./composer.js";
import {
  callButton,
  microphoneButton,
  pushToTalkChoice,
  showControls,
  talkButton,
} from "./controls.js";
import { byId } from "./dom.js";
import { showLineup } from "./lineup.js";
import { Notice } from "./notice.js";
import { Panels } from "./panels.js";
import { holdToTalk } from "./talk-button.js";

const notice = new Notice();
const panels = new Panels();

/** @type {Call | null} */
let call = null;

/** Settles when the latest call is live, or has failed. */
let started = Promise.resolve();

async function loadStatus() {
  const status = await serverStatus({ token: notice.token });
  showLineup(status);
  panels.cascade = status.pipeline === "cascade";
  // That service has no push-to-talk.
  const handsFreeOnly = status.pipeline === "doubao-duplex";
  byId("mode", HTMLElement).hidden = handsFreeOnly;
  pushToTalkChoice.checked &&= !handsFreeOnly;
}

/**
 * @param {unknown} error
 * @param {() => void} [retry]
 */
function explain(error, retry) {
  if (!(error instanceof CallError)) throw error;
  const label = error.code === "invalid_api_key" ? "Use token" : "Try again";
  const hopeless = error.code === "insecure_context";
  notice.show(error.code, error.message, retry && !hopeless ? { label, run: retry } : undefined);
}

/**
 * @param {boolean} microphone
 * @param {() => void} retry
 */
function dial(microphone, retry) {
  const dialled = new Call({ token: notice.token });
  call = dialled;
  dialled.pushToTalk = pushToTalkChoice.checked;
  panels.follow(dialled);
  dialled.on("state", ({ state, error }) => {
    if (state === "ended") call = null;
    if (error) explain(error, retry);
    else if (state === "reconnecting") notice.show(state, "");
    else notice.hide();
    showControls(call);
    if (state === "live") {
      retry = () => startCall(dialled.hasMicrophone || microphone);
      loadStatus().catch(() => {}); // It may have restarted with other providers.
      if (!talkButton.hidden && document.activeElement === callButton) talkButton.focus();
    }
  });
  started = dialled.start({ microphone }).catch(() => {}); // The state's listener has shown it.
}

function startCall(microphone = true) {
  if (!call) dial(microphone, () => startCall(microphone));
}

/**
 * Text and files need no microphone, so they start a call without asking for one.
 *
 * @param {() => void} retry
 */
async function liveCall(retry) {
  if (!call) dial(false, retry);
  await started;
  return call?.state === "live" ? call : null;
}

/** @param {File} file */
async function playFile(file) {
  const retry = () => playFile(file);
  if (navigator.userActivation?.hasBeenActive === false) {
    notice.show("file_ready", `${file.name}.`, { label: "Play", run: retry });
    return;
  }
  const live = await liveCall(retry);
  if (!live) return;
  notice.hide();
  await live.sendFile(file).catch((error) => {
    if (error.code === "bad_file") error.message = `${file.name}: ${error.message}`;
    explain(error);
  });
}

async function useMicrophone() {
  notice.hide();
  await call?.openMicrophone().catch((error) => explain(error, useMicrophone));
  showControls(call);
}

function greet() {
  loadStatus().then(
    () =>
      isSecureContext ||
      notice.show("insecure_context", "Browsers allow it only on HTTPS or localhost."),
    (error) => explain(error, greet),
  );
}

callButton.onclick = () => (call ? call.hangUp() : startCall());

microphoneButton.onclick = () => {
  if (call?.hasMicrophone) call.muted = !call.muted;
  else useMicrophone();
  showControls(call);
};

byId("mode", HTMLElement).onchange = () => {
  if (call) {
    call.pushToTalk = pushToTalkChoice.checked;
    call.muted &&= !call.pushToTalk;
  }
  showControls(call);
};

holdToTalk(talkButton, (held) => {
  if (held) {
    call?.press();
  } else {
    call?.release();
    panels.meter.asked();
  }
});

onText(async (text) => {
  const live = await liveCall(() => byId("composer", HTMLFormElement).requestSubmit());
  panels.meter.asked();
  return live?.sendText(text) ?? false;
});

onFile(playFile);
greet();
