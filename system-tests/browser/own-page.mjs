// The client module in a page of another origin.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { KEY, launch, newPage, server, shown, watchSockets } from "./browser.mjs";
import { openRelay } from "./relay.mjs";

const browser = await launch("conversation.wav");
const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const snippet = read("docs/use/browser.md")
  .match(/```html\n(.*?)```/s)[1]
  .replaceAll("http://127.0.0.1:8080/", server)
  .replace('token: ""', `token: "${KEY}"`);

// A site with the snippet, and its own copy of the module.
const site = createServer(({ url }, response) => {
  const copied = /^\/client\/[a-z-]+\.js$/.test(url);
  response.setHeader("Content-Type", copied ? "text/javascript" : "text/html");
  response.end(
    copied ? read(`server/src/main/resources/dev/antiphon/internal/console/web${url}`) : snippet,
  );
}).listen(0, "127.0.0.1");
await once(site, "listening");
after(() => site.close());
const siteUrl = `http://127.0.0.1:${site.address().port}/`;

test("the snippet in the docs holds a turn", async (t) => {
  const page = await newPage(t, browser);
  const sockets = watchSockets(page);
  await page.goto(siteUrl);
  await page.click("button");
  await shown(page, "pre", /You: .*story.*Agent: Once there was a river/is);
  assert.ok(Math.max(...sockets[0].packets) < 1275, "it sends Opus");
});

test("a copy says why it was refused, and restores settings when it reconnects", async (t) => {
  const page = await newPage(t, browser);
  const relay = await openRelay(t);
  await page.goto(siteUrl);
  await page.mouse.click(400, 300);
  const refusal = await page.evaluate(
    async ([server, token]) => {
      const { Call } = await import("/client/antiphon.js");
      const error = await new Call({ server, token: "other" }).start().catch((e) => e);
      const call = (window.call = new Call({
        server,
        token,
        session: { instructions: "Be long." },
      }));
      const log = (text) => document.querySelector("pre").append(`${text}\n`);
      call.on("state", ({ state }) => log(state));
      call.on("event", (event) => log(event.session?.instructions ?? event.delta ?? ""));
      await call.start({ microphone: false });
      call.send({ type: "session.update", session: { instructions: "Be brief." } });
      return error.code;
    },
    [relay.url, KEY],
  );
  assert.equal(refusal, "invalid_api_key");
  await shown(page, "pre", /Be long.*Be brief/s);
  relay.cut();
  relay.mend();
  await shown(page, "pre", /reconnecting.*live/s);
  await page.evaluate(() => window.call.sendText("What are your instructions?"));
  await shown(page, "pre", "They are: Be brief.");
});

test("suspended audio is resumed, at once or at the next chance", async (t) => {
  const page = await newPage(t, browser);
  await page.goto(siteUrl);
  await page.mouse.click(400, 300);
  await page.evaluate(
    async ([server, token]) => {
      window.AudioContext = class extends AudioContext {
        constructor(options) {
          super(options);
          window.context = this;
        }
        resume() {
          return window.refusing ? Promise.resolve() : super.resume();
        }
      };
      const { Call } = await import("/client/antiphon.js");
      window.call = new Call({ server, token });
      await window.call.start({ microphone: false });
    },
    [server, KEY],
  );
  const running = () => page.waitForFunction(() => window.context.state === "running");
  await running();
  await page.evaluate(() => window.context.suspend());
  await running();
  for (const chance of [
    () => document.dispatchEvent(new Event("visibilitychange")),
    () => window.call.press(),
    () => window.call.sendText("Hello"),
    () => window.call.sendFile(new Blob([])).catch(() => {}),
  ]) {
    await page.evaluate(async () => {
      window.refusing = true;
      await new Promise((resolve) => {
        window.context.addEventListener("statechange", resolve, { once: true });
        window.context.suspend();
      });
      window.refusing = false;
    });
    await page.evaluate(chance);
    await running();
  }
});

test("a start gives up on a worker and worklets that never load", async (t) => {
  const page = await newPage(t, browser);
  await page.goto(siteUrl);
  await page.evaluate(async () => {
    const { Call } = await import("/client/antiphon.js");
    const wait = setTimeout;
    window.setTimeout = (task, ms) => wait(task, ms / 100);
    AudioWorklet.prototype.addModule = () => new Promise(() => {});
    window.Worker = class {
      terminate() {}
    };
    new Call().start().catch(({ code }) => document.querySelector("pre").append(code));
  });
  await shown(page, "pre", "unreachable");
});
