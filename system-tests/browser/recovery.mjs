// The console keeps a call, and what was put into it, through a dead network and a reload.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import {
  click,
  drop,
  folder,
  launch,
  newPage,
  shown,
  signIn,
  type,
  until,
  watchSockets,
} from "./browser.mjs";
import { openRelay } from "./relay.mjs";

const browser = await launch("question.wav");
const bubbles = (page) => page.locator("#transcript .words").allTextContents();

/** A call through a relay, with one turn behind it that was played to its end. */
async function converse(t) {
  const page = await newPage(t, browser);
  const relay = await openRelay(t);
  const sockets = watchSockets(page);
  await signIn(page, relay.url);
  await type(page, "Hello");
  await until(() => sockets[0]?.events.some(({ played_ms }) => played_ms >= 60));
  return { page, relay };
}

describe("side by side", { concurrency: true }, () => {
  test("Try again and a reload both resume, with what was typed meanwhile", async (t) => {
    const { page, relay } = await converse(t);
    await page.getByLabel("Push to talk").check();
    relay.cut();
    await shown(page, "#state", "Reconnecting");
    await type(page, "Good morning");
    await shown(page, ".user", /morning.*Sending/);
    await page.evaluate(() => {
      const { now } = Date;
      Date.now = () => now() + 3_600_000;
    });
    await shown(page, ".user", /morning.*Not sent/);
    relay.mend();
    await click(page, "Try again");
    await shown(page, ".agent", "Hi.", 1);
    assert.deepEqual(await bubbles(page), ["Hello", "Hi.", "Good morning", "Hi."]);
    assert.equal(await page.innerText(".user >> nth=1 >> .tag"), "");

    relay.stall();
    await type(page, "Recall");
    relay.cut();
    relay.mend();
    await page.reload();
    await shown(page, ".agent", "You said Hello");
    assert.deepEqual((await bubbles(page)).slice(0, 3), ["Hello", "Hi.", "Good morning"]);
    assert.equal(await page.locator(".user", { hasText: "Recall" }).count(), 1);
    assert.ok(await page.getByLabel("Push to talk").isChecked());
    assert.ok(await page.isHidden("#token"), "resuming needs no token");

    await click(page, "Hang up");
    await page.reload();
    await shown(page, "#notice", "Token needed");
    assert.equal(await page.innerText("#state"), "Not in a call");
  });

  test("a file is marked if the connection was dead, and waits if it is known to be", async (t) => {
    const { page, relay } = await converse(t);
    const question = readFileSync(join(folder, "question.wav"));
    relay.stall();
    await drop(page, "first.wav", question);
    relay.cut();
    await shown(page, "#state", "Reconnecting");
    await shown(page, ".user", /first.wav.*Not sent/);
    await click(page, "Send again");
    await shown(page, ".user", /first.wav.*Sending/);
    relay.mend();
    await shown(page, ".agent", "It is sunny");
    assert.equal(await page.locator(".user", { hasText: "first.wav" }).count(), 0);
  });
});
