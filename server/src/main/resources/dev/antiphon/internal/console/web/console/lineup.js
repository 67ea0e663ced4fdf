import { byId, make } from "./dom.js";

/** @type {Record<string, string | undefined>} */
const STAGES = {
  recognition: "Recognition",
  turns: "Turn manager",
  end_of_turn: "End of turn",
  interruption: "Interruption",
  agent: "Agent",
  synthesis: "Synthesis",
};

/** @param {import("../client/status.js").Status} status */
export function showLineup({ pipeline, stages }) {
  const entries = stages.map(({ stage, provider, model }) => {
    const value =
      provider === "demo"
        ? make("dd", "demo", "built-in demo")
        : make("dd", "", model ? `${provider} · ${model}` : provider);
    return make("div", "", make("dt", "", STAGES[stage] ?? stage), value);
  });
  const first = make("div", "", make("dt", "", "Pipeline"), make("dd", "", pipeline));
  byId("lineup", HTMLElement).replaceChildren(first, ...entries);
  byId("demo-hint", HTMLElement).hidden = !stages.some(({ provider }) => provider === "demo");
}
