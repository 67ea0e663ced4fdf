package dev.antiphon.internal.cli;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.CallInfo;
import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.call.Tier;
import dev.antiphon.internal.call.Tiers;
import dev.antiphon.internal.call.stages.service.SpeechService;
import dev.antiphon.internal.vendor.Provider;
import dev.antiphon.internal.vendor.TrialRequests;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InputState;
import dev.antiphon.turn.InterruptionClassifier;
import dev.antiphon.turn.TurnSnapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/// One short request for each provider in use, for `check` and for the start-up check.
final class ProviderTrials {
  private static final String SENTENCE = "This is a short test.";
  private static final int MAX_QUOTED_CHARS = 60;

  /// Sends one request to an adapter, and says what came back.
  @FunctionalInterface
  interface Request<T> {
    String send(T adapter) throws Exception;
  }

  record Trial<T>(String stage, Provider<T> provider, Request<T> request) {
    /// Says what came back, how soon, and from where.
    String run() throws Exception {
      T adapter = provider.create();
      long start = System.nanoTime();
      String result = request.send(adapter);
      long millis = (System.nanoTime() - start) / 1_000_000;
      return result + " in " + millis + " ms (" + provider.describe() + ")";
    }

    /// What to do about a failure of [#run], or nothing.
    String advice(Exception thrown) {
      return thrown instanceof StreamException ? provider.advice(Failure.of(thrown)) : "";
    }
  }

  private final Providers providers;
  private final Duration limit;

  /// The synthesiser's sentence, for the recogniser. It is silence until then.
  private volatile short[] speech = new short[TrialRequests.RATE];

  /// @param limit for each request
  ProviderTrials(Providers providers, Duration limit) {
    this.providers = providers;
    this.limit = limit;
  }

  List<Trial<?>> all() {
    if (!providers.settings().isCascade()) {
      return List.of(new Trial<>("Pipeline", providers.pipeline(), this::converse));
    }
    var trials = new ArrayList<Trial<?>>();
    add(trials, "Synthesis", providers.synthesizers(), this::speak);
    add(trials, "Recognition", providers.recognizers(), this::transcribe);
    add(trials, "Agent", providers.models(), this::ask);
    if (providers.turnManager().isEmpty()) {
      trials.add(new Trial<>("End of turn", providers.endOfTurn(), ProviderTrials::endOfTurn));
      trials.add(
          new Trial<>("Interruption", providers.interruption(), ProviderTrials::interruption));
    }
    return trials;
  }

  private static <T> void add(
      List<Trial<?>> trials, String stage, Tiers<Provider<T>> tiers, Request<T> request) {
    for (Tier tier : tiers.tiers()) {
      trials.add(
          new Trial<>(
              tier == Tier.PRIMARY ? stage : stage + " fallback", tiers.get(tier), request));
    }
  }

  private String converse(SpeechService service) throws InterruptedException {
    TrialRequests.converse(service, limit);
    return "held a session";
  }

  private String speak(Synthesizer voice) throws InterruptedException {
    short[] spoken = TrialRequests.speak(voice, SENTENCE, limit);
    speech = spoken;
    return 1000L * spoken.length / TrialRequests.RATE + " ms of audio";
  }

  private String transcribe(Recognizer recognizer) throws InterruptedException {
    return "heard " + quoted(TrialRequests.transcribe(recognizer, speech, limit));
  }

  private String ask(Function<CallInfo, Agent> models) throws InterruptedException {
    return "said " + quoted(TrialRequests.ask(models, limit));
  }

  private static String endOfTurn(EndOfTurnClassifier classifier) throws Exception {
    var state = InputState.ofText(InputState.Boundary.SENTENCE_END, TurnSnapshot.State.LISTEN);
    var request = new EndOfTurnClassifier.Request("What time is it?", List.of(), state);
    return labelled(request.transcript(), classifier.classify(request).status());
  }

  private static String interruption(InterruptionClassifier classifier) throws Exception {
    var state = InputState.ofText(InputState.Boundary.SENTENCE_END, TurnSnapshot.State.DUAL);
    var request =
        new InterruptionClassifier.Request(
            "No, I meant Friday.", "It is on Monday.", List.of(), state);
    return labelled(request.transcript(), classifier.classify(request).label());
  }

  private static String labelled(String text, Enum<?> label) {
    return "labelled " + quoted(text) + " " + label.name().toLowerCase(Locale.ROOT);
  }

  private static String quoted(String text) {
    String line = text.strip();
    return '"'
        + (line.length() > MAX_QUOTED_CHARS ? line.substring(0, MAX_QUOTED_CHARS) + "..." : line)
        + '"';
  }
}
