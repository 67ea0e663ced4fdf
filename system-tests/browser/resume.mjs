// The module resumes a call by itself, and knows when not to.
import assert from "node:assert/strict";
import test from "node:test";
import { KEY, launch, newPage, server } from "./browser.mjs";
import { openRelay } from "./relay.mjs";

const browser = await launch("question.wav");

/** A page with a call through a relay, its `states`, its `events` and its `replies`. */
async function dial(t, token = KEY) {
  const page = await newPage(t, browser);
  const relay = await openRelay(t);
  await page.goto(relay.url);
  await page.evaluate(async (token) => {
    const { Call } = await import("/client/antiphon.js");
    const call = new Call({ token, session: { output_modalities: ["text"] } });
    Object.assign(window, { call, states: [], events: [], replies: [] });
    call.on("state", ({ state, resumed }) => window.states.push(resumed ? "resumed" : state));
    call.on("event", (event) => {
      window.events.push(event);
      if (event.type === "response.output_text.done") window.replies.push(event.text);
    });
    await call.start({ microphone: false });
  }, token);
  const events = async (type, count = 1) => {
    const enough = ([type, count]) => window.events.filter((e) => e.type === type).length >= count;
    await page.waitForFunction(enough, [type, count]);
    return page.evaluate((type) => window.events.filter((e) => e.type === type), type);
  };
  const [{ token: resumeToken }] = await events("antiphon.resume.token");
  await events("session.updated", 2);
  return { page, relay, events, resumeToken };
}

/** Resumes the call on a socket of its own, hangs up, and gives the close code. */
function takeOver(page, token) {
  return page.evaluate(
    ([server, token]) => {
      const url = `${server.replace("http", "ws")}v1/realtime?refusal=close`;
      const socket = new WebSocket(url, ["antiphon.v1", `antiphon.resume.${token}`]);
      socket.onmessage = () => socket.close(1000);
      return new Promise((resolve) => (socket.onclose = ({ code }) => resolve(code)));
    },
    [server, token],
  );
}

const states = (page) => page.evaluate(() => window.states);

test("a reply that never arrived is given again, under a client secret's settings", async (t) => {
  const session = { audio: { input: { turn_detection: { type: "server_vad" } } } };
  const minted = await fetch(`${server}v1/realtime/client_secrets`, {
    method: "POST",
    headers: { Authorization: `Bearer ${KEY}`, "Content-Type": "application/json" },
    body: JSON.stringify({ session }),
  });
  const { page, relay, events } = await dial(t, (await minted.json()).value);
  const lost = relay.deafenUntil("response.done");
  await page.evaluate(() => window.call.sendText("Hello"));
  await lost;
  relay.cut();
  relay.mend();

  await events("response.done");
  await page.evaluate(() => window.call.sendText("Recall"));
  await events("response.done", 2);
  assert.deepEqual(await page.evaluate(() => window.replies), ["Hi.", "You said Hello, in 3."]);
  assert.deepEqual(await states(page), ["connecting", "live", "reconnecting", "resumed"]);
  const [first, second] = await events("session.created", 2);
  assert.equal(second.session.id, first.session.id);
  const last = (await events("session.updated")).at(-1);
  assert.equal(last.session.audio.input.turn_detection.type, "server_vad");
});

test("a call that is taken over stays ended", async (t) => {
  const { page, resumeToken } = await dial(t);
  const other = await newPage(t, browser);
  await other.goto(server);
  await takeOver(other, resumeToken);
  await page.waitForFunction(() => window.call.state === "ended");
  assert.deepEqual(await states(page), ["connecting", "live", "ended"]);
});

test("a call that cannot be resumed is replaced by a new one", async (t) => {
  const { page, relay, events, resumeToken } = await dial(t);
  const other = await newPage(t, browser);
  await other.goto(server);
  relay.cut();
  while ((await takeOver(other, resumeToken)) !== 4410);
  relay.mend();

  const [first, second] = await events("session.created", 2);
  assert.notEqual(second.session.id, first.session.id);
  assert.deepEqual(await states(page), ["connecting", "live", "reconnecting", "live"]);
});
