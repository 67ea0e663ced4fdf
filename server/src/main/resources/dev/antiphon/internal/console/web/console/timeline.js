import { byId, clockFace } from "./dom.js";
import { drawTimeline, spanMs } from "./timeline-drawing.js";

/**
 * @typedef {object} Lanes Each in order of `at`, by `performance.now()`.
 * @property {{at: number, level: number}[]} speech
 * @property {{at: number, state: string}[]} floor
 * @property {{at: number, level: number}[]} playback
 * @property {import("./decisions.js").Decision[]} decisions
 */

const KEPT_MS = 10 * 60_000;

/** Room on the right for the latest labels. */
const HEADROOM_MS = 3000;

const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

/** Holds a call's last ten minutes, and shows their end or the stretch that the slider picks. */
export class Timeline {
  /** @type {Lanes} */
  lanes = emptyLanes();
  startedAt = performance.now();
  #now = this.startedAt;
  #canvas = byId("timeline", HTMLCanvasElement);
  #scrub = byId("scrub", HTMLInputElement);
  #following = true;
  #timer = 0;
  #frame = 0;

  constructor() {
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#draw();
    this.#scrub.oninput = () => {
      this.#following = this.#scrub.value === this.#scrub.max;
      this.#draw();
    };
  }

  start() {
    this.lanes = emptyLanes();
    this.startedAt = performance.now();
    this.#following = true;
    this.#timer = setInterval(() => this.#advance(), REDUCED_MOTION.matches ? 1000 : 100);
  }

  stop() {
    if (this.#timer) this.#advance();
    clearInterval(this.#timer);
    this.#timer = 0;
  }

  #advance() {
    this.#now = performance.now();
    for (const lane of Object.values(this.lanes)) {
      // The last one stays, since the floor is still in that state.
      while (lane.length > 1 && lane[1].at < this.#now - KEPT_MS) lane.shift();
    }
    // A slow device draws less often, and a hidden page not at all.
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const elapsed = this.#now - this.startedAt;
    const latest = Math.max(0, elapsed + HEADROOM_MS - spanMs(this.#canvas));
    const scrub = this.#scrub;
    scrub.min = `${Math.ceil(Math.max(0, elapsed - KEPT_MS) / 1000)}`;
    scrub.max = `${Math.ceil(latest / 1000)}`;
    scrub.disabled = latest === 0;
    if (this.#following) scrub.value = scrub.max;
    const from = this.#following ? latest : scrub.valueAsNumber * 1000;
    scrub.ariaValueText = this.#following ? "Latest" : `From ${clockFace(from)}`;
    const view = { zero: this.startedAt, from: this.startedAt + from, now: this.#now };
    drawTimeline(this.#canvas, this.lanes, view);
  }
}

/** @returns {Lanes} */
function emptyLanes() {
  return { speech: [], floor: [], playback: [], decisions: [] };
}
