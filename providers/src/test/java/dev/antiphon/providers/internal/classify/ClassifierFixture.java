package dev.antiphon.providers.internal.classify;

import dev.antiphon.providers.testing.ClassifierSimulator;
import dev.antiphon.providers.testing.ClassifierSimulator.Service;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InputState;
import dev.antiphon.turn.InputState.Boundary;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnContext.Line;
import dev.antiphon.turn.TurnSnapshot.Floor;
import dev.antiphon.turn.TurnSnapshot.State;
import java.net.URI;
import java.time.Duration;
import java.util.List;

/// A simulated service, with classifiers that ask it.
final class ClassifierFixture implements AutoCloseable {
  static final Duration PATIENT = Duration.ofMinutes(2);
  static final List<Line> HISTORY =
      List.of(
          new Line(Floor.USER, "你好", false),
          new Line(Floor.ASSISTANT, " ", true),
          new Line(Floor.ASSISTANT, "Where \"to\"?", true));
  static final EndOfTurnClassifier.Request TURN =
      new EndOfTurnClassifier.Request(
          "帮我订一张去",
          HISTORY,
          new InputState(3, Boundary.FINAL, State.LISTEN, false, 900, 256, 1840));
  static final InterruptionClassifier.Request OVERLAP =
      new InterruptionClassifier.Request(
          "No, Friday",
          "Booked for Monday.",
          HISTORY,
          InputState.ofText(Boundary.FINAL, State.DUAL));

  final ClassifierSimulator simulator;
  final RemoteModel model;
  final RemoteClassifiers classifiers;

  ClassifierFixture(Service service) {
    this(service, 2);
  }

  ClassifierFixture(Service service, int slots) {
    simulator = new ClassifierSimulator(service);
    model = model(service, simulator.baseUrl(), ClassifierSimulator.KEY);
    classifiers = new RemoteClassifiers(slots, "THE_LIMIT");
  }

  static RemoteModel model(Service service, URI url, String key) {
    return switch (service) {
      case QWEN_TURBO -> RemoteModel.qwenTurbo(url, key, service.defaultModel);
      case BAILIAN -> RemoteModel.bailian(url, key, service.defaultModel);
      case JEV -> RemoteModel.jev(url, key, service.defaultModel);
      case LLM -> RemoteModel.llm(url, key, service.defaultModel, false, "{}");
    };
  }

  EndOfTurnClassifier.Result endOfTurn() throws Exception {
    return classifiers.endOfTurn(model, PATIENT).classify(TURN);
  }

  InterruptionClassifier.Verdict interruption() throws Exception {
    return classifiers.interruption(model, PATIENT).classify(OVERLAP);
  }

  ClassifierSimulator.Request lastRequest() {
    return simulator.requests().getLast();
  }

  @Override
  public void close() {
    classifiers.close();
    simulator.close();
  }
}
