// When the module tries again and what it sends again, with simulated sockets and time.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Call } from "../../server/src/main/resources/dev/antiphon/internal/console/web/client/antiphon.js";

const SERVER = "http://127.0.0.1:1/";
const WINDOW_MS = 300_000;
const SESSION = { audio: { input: { turn_detection: { type: "semantic_vad" } } } };

/** A call whose every dial is given to `world.answer`. By default the server greets it. */
async function dial(t, options = {}, answer = (socket) => socket.greet()) {
  t.mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"] });
  const world = { sockets: [], states: [], deliveries: [], answer };
  class SimulatedSocket {
    static OPEN = 1;
    sent = [];
    constructor(_, protocols) {
      this.resumes = protocols.includes("antiphon.resume.secret");
      world.sockets.push(this);
      queueMicrotask(() => world.answer(this));
    }
    greet(items = []) {
      this.readyState = SimulatedSocket.OPEN;
      this.onopen?.();
      this.say({ type: "session.created", session: SESSION });
      this.say({ type: "antiphon.resume.token", token: "secret", window_ms: WINDOW_MS });
      if (this.resumes) this.say({ type: "antiphon.resumed", items, unanswered_item_id: null });
    }
    say(event) {
      this.onmessage?.({ data: JSON.stringify(event) });
    }
    send(message) {
      this.sent.push(JSON.parse(message));
    }
    close(code, reason = "") {
      this.readyState = 3;
      this.onclose?.({ code, reason });
    }
    get items() {
      return this.sent.flatMap(({ item }) => item ?? []);
    }
  }
  Object.assign(globalThis, {
    WebSocket: SimulatedSocket,
    isSecureContext: false,
    location: { href: SERVER },
    fetch: () => Promise.reject(new TypeError("No network")),
  });
  world.pass = async (ms) => {
    for (let passed = 0; passed < ms; passed += 250) {
      t.mock.timers.tick(250);
      await new Promise(setImmediate);
    }
  };
  world.call = new Call({ server: SERVER, ...options });
  world.call.on("state", (state) => world.states.push(state));
  world.call.on("delivery", ({ text, state }) => world.deliveries.push(`${text} ${state}`));
  world.error = await world.call.start({ microphone: false }).catch((error) => error);
  return world;
}

const unreachable = (socket) => socket.close(1006);

test("it tries for as long as the server keeps the call", async (t) => {
  const world = await dial(t);
  world.answer = unreachable;
  world.sockets[0].close(1006);
  await world.pass(WINDOW_MS - 15_000);
  assert.equal(world.call.state, "reconnecting");
  assert.ok(world.sockets.length < 60, `${world.sockets.length} tries`);
  world.answer = (socket) => socket.greet();
  await world.pass(12_000);
  assert.deepEqual(world.states.at(-1), { state: "live", resumed: true });
});

test("then it stops, and leaves what another Call needs", async (t) => {
  const world = await dial(t);
  world.answer = unreachable;
  world.sockets[0].close(1006);
  await world.pass(WINDOW_MS + 12_000);
  assert.equal(world.states.at(-1).error.code, "unreachable");
  const resume = JSON.parse(JSON.stringify(world.call.snapshot()));

  t.mock.timers.reset();
  await t.test("which never starts an empty call in its place", async (t) => {
    const next = await dial(t, { resume }, (socket) => socket.close(4410, "call_ended"));
    assert.equal(next.error.code, "call_ended");
    assert.equal(next.sockets.length, 1);
    assert.equal(next.call.snapshot(), null);
  });
});

test("an idle call stays ended", async (t) => {
  const world = await dial(t);
  world.sockets[0].say({ type: "error", error: { code: "session_expired" } });
  world.sockets[0].close(1001, "The session expired");
  await world.pass(20_000);
  assert.equal(world.sockets.length, 1);
  assert.equal(world.states.at(-1).cause, "expired");
  assert.equal(world.call.snapshot(), null);
});

test("a token that has all its calls is told so, once", async (t) => {
  const world = await dial(t, {}, (socket) => socket.close(4429, "rate_limit_exceeded"));
  await world.pass(20_000);
  assert.equal(world.sockets.length, 1);
  assert.deepEqual([world.error.code, world.error.status], ["server_full", 429]);
});

test("a refusal by the status route is passed on", async (t) => {
  for (const [status, code, message] of [
    [429, "invalid_api_key", /refused this token/],
    [403, "origin_not_allowed", /too easy to guess/],
  ]) {
    const error = { code, message: "A key is too easy to guess." };
    const world = await dial(t, { token: "x" }, (socket) => {
      globalThis.fetch = async () => Response.json({ error }, { status });
      socket.close(4000 + status, code);
    });
    assert.equal(world.error.code, code);
    assert.match(world.error.message, message);
    t.mock.timers.reset();
  }
});

test("push-to-talk is given up if a client secret fixes turn detection", async (t) => {
  const world = await dial(t);
  const [socket] = world.sockets;
  world.call.pushToTalk = true;
  socket.say({ type: "session.updated", session: SESSION });
  assert.ok(world.call.pushToTalk, "that may have answered an earlier update");
  socket.say({ type: "error", error: { event_id: socket.sent.at(-1).event_id } });
  await world.pass(250);
  assert.ok(!world.call.pushToTalk);
});

test("of the messages typed into a dead connection, those that did not arrive go again", async (t) => {
  const world = await dial(t);
  const [dead] = world.sockets;
  for (const text of ["one", "two", "three"]) world.call.sendText(text);
  world.answer = (socket) => socket.greet(dead.items.slice(0, 1));
  await world.pass(22_000);
  const [, resumed] = world.sockets;
  assert.deepEqual(resumed.items, dead.items.slice(1));
  assert.equal(resumed.items.length, 2);
  assert.equal(resumed.sent.filter(({ type }) => type === "response.create").length, 1);

  resumed.say({ type: "conversation.item.added", item: resumed.items[0] });
  resumed.say({ type: "error", error: { code: "limit_exceeded", event_id: resumed.items[1].id } });
  assert.deepEqual(world.deliveries.slice(3), ["one delivered", "two delivered", "three failed"]);
});

test("a message fails with its call, and does not go to the one that replaces it", async (t) => {
  const world = await dial(t);
  world.call.sendText("Yes, cancel it");
  world.answer = (socket) => (socket.resumes ? socket.close(4404) : socket.greet());
  world.sockets[0].close(1006);
  await world.pass(1000);
  assert.equal(world.call.state, "live");
  assert.deepEqual(world.sockets.at(-1).items, []);
  assert.deepEqual(world.deliveries, ["Yes, cancel it pending", "Yes, cancel it failed"]);
});
