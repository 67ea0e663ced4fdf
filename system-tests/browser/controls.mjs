// The console's controls: where focus goes, what they do to a reply, and whether they fit.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { KEY, click, launch, newPage, server, shown, signIn } from "./browser.mjs";
import { openRelay } from "./relay.mjs";

const SCREENS = [
  [320, 568],
  [360, 640],
  [568, 320],
  [844, 390],
];

const browser = await launch("question.wav");
const focused = (page) => page.evaluate(() => document.activeElement.id);

/** Runs in the page: the controls that are not wholly in view, or are too narrow for their text. */
function clippedControls() {
  const card = document.getElementById("conversation");
  const { left, right } = card.getBoundingClientRect();
  const clipped = [...card.querySelectorAll("button, input, label")].filter((control) => {
    const box = control.getBoundingClientRect();
    const onTop = document.elementFromPoint(box.left + box.width / 2, box.bottom - 2);
    const squeezed = control.matches("button") && control.scrollWidth > control.clientWidth;
    const inView = box.left >= left && box.right <= right && control.contains(onTop);
    return control.checkVisibility() && (squeezed || !inView);
  });
  const names = clipped.map((control) => control.id || control.ariaLabel || control.textContent);
  return document.documentElement.scrollWidth > innerWidth ? [...names, "the page"] : names;
}

async function assertFits(page) {
  for (const [width, height] of SCREENS) {
    await page.setViewportSize({ width, height });
    await page.evaluate(() => scrollTo(0, 0));
    assert.deepEqual(await page.evaluate(clippedControls), [], `at ${width} by ${height}`);
  }
}

describe("side by side", { concurrency: true }, () => {
  test("in each state the controls are in view, and focus is not on Hang up", async (t) => {
    const page = await newPage(t, browser, { permissions: [] });
    const relay = await openRelay(t);
    await page.goto(relay.url);
    await page.getByLabel("Token").fill("another-key");
    await assertFits(page);
    await page.getByLabel("Message").fill("Hello");
    await page.keyboard.press("Enter");
    await shown(page, "#notice", "refused this token");
    await page.getByLabel("Token").fill(KEY);
    await page.keyboard.press("Enter");
    await shown(page, "#state", "Live");
    assert.notEqual(await focused(page), "call", "after a token");

    await click(page, "Use microphone");
    await shown(page, "#notice", "The microphone is blocked");
    await assertFits(page);
    await page.context().grantPermissions(["microphone"]);
    await page.getByLabel("Push to talk").check();
    await click(page, "Try again");
    await page.waitForSelector("#talk:focus");

    relay.cut();
    await shown(page, "#state", "Reconnecting");
    assert.equal(await focused(page), "talk", "while it reconnects");
    await assertFits(page);
    await click(page, "Dismiss");
    assert.equal(await focused(page), "talk", "after a notice");
  });

  test("a link's key stays with the tab, and a double click counts once", async (t) => {
    const page = await newPage(t, browser);
    await page.goto(`${server}#key=a/b+c%2541(d)9Xk3Tq7Wm2Zr5Jn==`);
    await shown(page, "#lineup", "cascade");
    assert.equal(page.url(), server);
    await page.reload();
    await page.dblclick("#call");
    assert.equal(await page.innerText("#call"), "Hang up");
    assert.notEqual(await focused(page), "call");
    await shown(page, "#state", "Live");
    await page.dblclick("#call");
    assert.equal(await page.innerText("#state"), "Not in a call");
  });
});

test("the screen says why a reply was cut, and what a change of mode dropped", async (t) => {
  const page = await newPage(t, browser);
  await page.addInitScript(() => {
    window.WebSocket = class extends WebSocket {
      constructor(...args) {
        super(...args);
        window.socket = this;
      }
    };
  });
  const receive = (event) =>
    page.evaluate(
      (data) => window.socket.dispatchEvent(new MessageEvent("message", { data })),
      JSON.stringify(event),
    );
  const story = async (nth) => {
    await page.getByLabel("Message").fill("A story");
    await click(page, "Send"); // Enter would let go of the talk button.
    await shown(page, ".agent", "river", nth);
  };
  const floorIs = (state) =>
    page.waitForFunction((state) => window.floor === state, state, { polling: 50 });
  await signIn(page);
  await page.evaluate(async () => {
    const { Timeline } = await import("/console/timeline.js");
    const { start } = Timeline.prototype;
    Timeline.prototype.start = function () {
      Object.defineProperty(window, "floor", { get: () => this.lanes.floor.at(-1)?.state });
      start.call(this);
    };
  });

  await t.test("a switch to push-to-talk", async () => {
    await story(0);
    await floorIs("speak");
    // The test's recogniser does not stream, so a partial transcript is put in.
    await receive({ type: "antiphon.transcript.partial", item_id: "half", text: "I was say" });
    await page.getByLabel("Push to talk").check();
    await shown(page, ".user:not([aria-busy])", /I was say.*Not sent/);
  });

  await t.test("typing", async () => {
    await story(1);
    await shown(page, ".agent", /Cut.* · you typed/);
  });

  await t.test("the talk button", async () => {
    await click(page, "Use microphone");
    await page.waitForSelector("#talk:focus");
    await page.keyboard.down("Space");
    await shown(page, ".agent", /Cut.* · talk button/);
    await floorIs("listen");
  });

  await t.test("a restart", async () => {
    await story(2);
    await page.evaluate(() => window.socket.dispatchEvent(new CloseEvent("close", { code: 1001 })));
    await shown(page, ".agent", /Cut.* · server stopped/);
    await shown(page, ".note", "Resumed");
    await page.waitForFunction(() => ["listen", "dual"].includes(window.floor)); // It is still held.
  });
});
