package dev.antiphon.gatling;

import io.gatling.javaapi.core.Simulation;

/// Each simulation, and what it needs of its server.
enum Plan {
  RAMP(RampSimulation.class),
  CHURN(ChurnSimulation.class),
  SPIKE(SpikeSimulation.class),
  SLOW(SlowConsumersSimulation.class);

  final Class<? extends Simulation> simulation;

  Plan(Class<? extends Simulation> simulation) {
    this.simulation = simulation;
  }

  /// No slot is spare, so one that is lost gets a caller refused.
  int slots(int calls) {
    return this == SLOW ? calls + 2 * SlowConsumersSimulation.ofEachKind(calls) : calls;
  }

  /// To block a write, a reply has to outgrow the socket buffers of both ends.
  int replyMillis() {
    return this == SLOW ? 4600 : 1500;
  }
}
