import { once } from "node:events";
import { connect, createServer } from "node:net";
import { server } from "./browser.mjs";

/** A way to the test's server that the test can cut. */
export async function openRelay(test) {
  const sockets = new Set();
  const pairs = [];
  let broken = false;
  const relay = createServer((near) => {
    if (broken) return near.destroy();
    const far = connect(new URL(server).port, "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
    pairs.push({ near, far });
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  const cut = () => {
    broken = true;
    sockets.forEach((socket) => socket.destroy());
  };
  test.after(() => {
    cut();
    relay.close();
  });
  return {
    url: `http://127.0.0.1:${relay.address().port}/`,
    cut,
    mend: () => (broken = false),
    /** Loses everything from now on and closes nothing, as a dead network does. */
    stall() {
      for (const socket of sockets) socket.unpipe().resume();
    },
    /** Loses what the server sends from now on, and resolves once that has held `text`. */
    deafenUntil: (text) =>
      new Promise((resolve) => {
        for (const { near, far } of pairs) {
          far.unpipe(near);
          far.on("data", (bytes) => bytes.includes(text) && resolve()).resume();
        }
      }),
  };
}
