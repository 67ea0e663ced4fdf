import { byId, coloured, make, prependBounded } from "./dom.js";
import { totalOf } from "./latency-meter.js";

const TURNS_KEPT = 50;

/**
 * Adds a turn's bar, and opens it in place of the last.
 *
 * @param {string} said
 * @param {import("./latency-meter.js").Part[]} parts
 */
export function addLatencyBar(said, parts) {
  const total = totalOf(parts);
  const bar = make("span", "bar");
  const legend = make("ul", "legend");
  for (const { name, colour, ms } of parts) {
    const segment = coloured(colour, make("span", ""));
    segment.style.flex = `${ms} 0 0`;
    segment.title = `${name}: ${ms} ms`;
    bar.append(segment);
    legend.append(coloured(colour, make("li", "", name, make("span", "ms", `${ms} ms`))));
  }
  bar.ariaHidden = "true";
  const label = make("span", "label", said.slice(0, 100));
  const summary = make("summary", "", label, make("span", "total", `${total} ms`), bar);
  const details = make("details", "", summary, legend);
  details.name = "latency";
  const entry = make("li", "", details);
  entry.style.setProperty("--total", `${total}`);

  const list = byId("latency", HTMLElement);
  prependBounded(list, entry, TURNS_KEPT);
  list.querySelector("[open]")?.removeAttribute("open");
  details.open = true;
  const totals = [...list.querySelectorAll(".total")].map((each) => parseInt(each.textContent));
  list.style.setProperty("--longest", `${Math.max(...totals)}`);
}
