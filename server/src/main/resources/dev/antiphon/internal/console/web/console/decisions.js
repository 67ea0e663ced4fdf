import { byId, clockFace, coloured, make, prependBounded } from "./dom.js";

/** @typedef {{at: number, action: string, reason: string, evidence: string, colour: string}} Decision */

const DECISIONS_KEPT = 200;

/** @type {Record<string, [name: string, colour: string] | undefined>} */
const ACTIONS = {
  open: ["open", "muted"],
  request_final: ["final", "muted"],
  eot_model_result_observed: ["judged", "muted"],
  interruption_model_result_observed: ["judged", "muted"],
  commit: ["commit", "user"],
  respond: ["respond", "agent"],
  resume: ["resume", "agent"],
  pause: ["pause", "warning"],
  discard: ["discard", "warning"],
  yield: ["yield", "danger"],
  capability_failure: ["failure", "danger"],
};

/**
 * @param {import("../client/connection.js").RealtimeEvent} event an `antiphon.decision`
 * @returns {Decision}
 */
export function readDecision({ action, reason, evidence }) {
  const [name, colour] = ACTIONS[action] ?? [action, "muted"];
  return { at: performance.now(), action: name, reason, evidence, colour };
}

/**
 * @param {Decision} decision
 * @param {number} startedAt the timeline's zero
 */
export function listDecision({ at, action, reason, evidence, colour }, startedAt) {
  const elapsed = at - startedAt;
  const entry = make(
    "li",
    "",
    make("time", "", `${clockFace(elapsed)}.${Math.floor(elapsed / 100) % 10}`),
    make("span", "", coloured(colour, make("strong", "", action)), ` ${reason}`),
  );
  if (evidence) entry.append(make("span", "evidence", evidence));
  prependBounded(byId("decisions", HTMLElement), entry, DECISIONS_KEPT);
}
