import { listDecision, readDecision } from "./decisions.js";
import { byId } from "./dom.js";
import { addLatencyBar } from "./latency-bars.js";
import { LatencyMeter } from "./latency-meter.js";
import { Timeline } from "./timeline.js";
import { Transcript } from "./transcript.js";

/** Feeds what happens in a call to the transcript, the timeline and the latency bars. */
export class Panels {
  transcript = new Transcript();
  cascade = true;
  meter = this.#newMeter();
  #timeline = new Timeline();

  /** @param {import("../client/antiphon.js").Call} call */
  follow(call) {
    const { transcript } = this;
    const timeline = this.#timeline;
    let connections = 0;
    call.on("state", ({ state, resumed, reason }) => {
      if (state === "live") {
        this.meter = this.#newMeter();
        if (resumed) {
          transcript.note("Resumed");
        } else if (connections++ > 0) {
          transcript.note("Reconnected as a new call, with the same settings and no history");
        } else {
          timeline.start();
          byId("decisions", HTMLElement).replaceChildren();
        }
      } else if (connections > 0) {
        transcript.settle(Boolean(reason));
        timeline.lanes.floor.push({ at: performance.now(), state: "idle" });
        transcript.note(state === "ended" ? reason || "Call ended" : "Connection lost");
        if (state === "ended") timeline.stop();
      }
    });
    call.on("input", (input) => {
      this.meter.heard(input);
      timeline.lanes.speech.push(input);
    });
    call.on("playback", (played) => {
      this.meter.played(played);
      transcript.played(played);
      timeline.lanes.playback.push(played);
    });
    call.on("event", (event) => {
      transcript.take(event);
      this.meter.take(event);
      if (event.type === "antiphon.floor") {
        timeline.lanes.floor.push({ at: performance.now(), state: event.state });
      } else if (event.type === "antiphon.decision") {
        const decision = readDecision(event);
        timeline.lanes.decisions.push(decision);
        listDecision(decision, timeline.startedAt);
      }
    });
  }

  #newMeter() {
    return new LatencyMeter(
      () => this.cascade,
      (parts) => addLatencyBar(this.transcript.lastSaid, parts),
    );
  }
}
