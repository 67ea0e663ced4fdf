// Holds one conversation through @openai/agents-realtime, and exits 0 if it went as it should.
//
// Usage: node agents-realtime.mjs URL SCENARIO FOLDER, where FOLDER holds the caller's lines as
// 24 kHz PCM. StockSdksTest runs it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { RealtimeAgent, RealtimeSession, tool } from "@openai/agents-realtime";
import OpenAI from "openai";
import { z } from "zod";
// The SDK ignores an event that misses its schema, and does not export the parser that would tell.
import { parseRealtimeEvent } from "./node_modules/@openai/agents-realtime/dist/openaiRealtimeEvents.mjs";

const BYTES_PER_MS = 48;
const FRAME_MS = 20;
const KEY = "test-key";
const [url, scenario, lines] = process.argv.slice(2);

let unsent = Buffer.alloc(0);
let receivedMs = 0;
let interruptions = 0;
/** @type {{city: string, receivedMs: number}[]} */
const toolCalls = [];
/** @type {any[]} */
const events = [];
let cursor = 0;
const arrivals = new EventTarget();

const weather = tool({
  name: "get_weather",
  description: "The weather in a city.",
  parameters: z.object({ city: z.string() }),
  execute: ({ city }) => {
    toolCalls.push({ city, receivedMs });
    return "sunny";
  },
});
const agent = new RealtimeAgent({ name: "Desk", instructions: "Be brief.", tools: [weather] });
const session = new RealtimeSession(agent, { transport: "websocket", tracingDisabled: true });

/** @param {string} what @param {unknown} detail */
function fail(what, detail) {
  console.error(what, detail);
  process.exit(1);
}

session.on("error", (error) => fail("The SDK reported an error:", error));
session.on("audio", ({ data }) => (receivedMs += data.byteLength / BYTES_PER_MS));
session.on("audio_interrupted", () => interruptions++);
session.on("transport_event", (event) => {
  if (event.type === "error" || parseRealtimeEvent({ data: JSON.stringify(event) }).isGeneric) {
    fail("An error, or an event that misses the SDK's schema:", JSON.stringify(event));
  }
  events.push({ ...event, receivedMs });
  arrivals.dispatchEvent(new Event("event"));
});

/** @param {string} line */
function say(line) {
  unsent = Buffer.concat([unsent, readFileSync(join(lines, `${line}.pcm`))]);
}

function sendFrame() {
  const frame = new Uint8Array(FRAME_MS * BYTES_PER_MS);
  unsent = unsent.subarray(unsent.copy(frame));
  session.sendAudio(frame.buffer);
}

/** @param {string} type @returns {Promise<any>} the next event of that type */
async function until(type) {
  for (;;) {
    if (cursor === events.length) {
      await once(arrivals, "event");
    }
    const event = events[cursor++];
    if (event.type === type) {
      return event;
    }
  }
}

/** Waits for a spoken reply to finish. @param {string} words @returns {Promise<number>} receivedMs then */
async function expectAnswer(words) {
  const before = events[cursor - 1]?.receivedMs ?? 0;
  const done = await until("response.done");
  assert.equal(done.response.status, "completed");
  assert.equal(done.response.output[0].content[0].transcript, words);
  assert.ok(done.receivedMs > before, "the reply had no audio");
  return done.receivedMs;
}

/** @returns {string[]} the messages in the SDK's own history */
function history() {
  return session.history
    .filter((item) => item.type === "message")
    .map((item) => `${item.role} ${item.content[0]?.transcript}`.toLowerCase());
}

/** @type {Record<string, () => Promise<void>>} */
const scenarios = {
  async "voice-turn"() {
    say("greeting");
    await expectAnswer("Good morning to you.");
    assert.match(history()[0], /^user .*morning/);
    assert.equal(history()[1], "assistant good morning to you.");
  },

  async "client-secret"() {
    assert.equal((await until("session.created")).session.instructions, "From the secret.");
    await scenarios["voice-turn"]();
  },

  async "barge-in"() {
    say("story");
    const story = (await until("response.output_audio.delta")).item_id;
    say("greeting");
    const { response } = await until("response.done");
    assert.equal(response.status, "cancelled");
    assert.equal(response.status_details.reason, "turn_detected");
    const end = cursor;

    assert.equal((await until("conversation.item.truncated")).item_id, story);
    assert.equal(interruptions, 1);
    await expectAnswer("Good morning to you.");
    const late = events.slice(end).filter((event) => event.delta && event.item_id === story);
    assert.deepEqual(late, []);
  },

  async "tool-call"() {
    say("weather");
    const preambleMs = await expectAnswer("Let me look that up.");
    assert.deepEqual(toolCalls.map((call) => call.city), ["Paris"]);
    assert.ok(preambleMs >= 3000, `the preamble lasted ${preambleMs} ms`);
    assert.ok(toolCalls[0].receivedMs < 3000, "the tool call waited for the preamble");
    await expectAnswer("It is sunny.");
  },

  async "silent-tool-call"() {
    say("weather");
    await until("response.done");
    await expectAnswer("It is sunny.");
    assert.deepEqual(toolCalls.map((call) => call.city), ["Paris"]);
  },
};

/** Mints as a backend does, with the `openai` package that the agents SDK brings. */
async function mintSecret() {
  const baseURL = url.replace(/^ws/, "http").replace(/\/realtime$/, "");
  const secret = await new OpenAI({ apiKey: KEY, baseURL }).realtime.clientSecrets.create({
    session: { type: "realtime", instructions: "From the secret." },
  });
  return secret.value;
}

await session.connect({ apiKey: scenario === "client-secret" ? await mintSecret() : KEY, url });
const microphone = setInterval(sendFrame, FRAME_MS);
await scenarios[scenario]();
clearInterval(microphone);
session.close();
