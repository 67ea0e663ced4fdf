package dev.antiphon.internal.cli.score;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.assembly.TurnManagers;
import dev.antiphon.internal.audio.in.GateSettings;
import dev.antiphon.internal.call.Samples;
import dev.antiphon.internal.settings.Setting;
import dev.antiphon.internal.vendor.Provider;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.codec.AudioFiles;
import dev.antiphon.media.internal.codec.BadAudioException;
import dev.antiphon.providers.internal.vad.VoiceModel;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.TurnCoordinator;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// The work of the `score` command on a folder: plays each recorded turn through the detector, the
/// recogniser and the coordinator, under several waits, and prints cut-ins against the wait.
public final class RecordingsRun {
  private static final List<Double> WAIT_FACTORS = List.of(0.6, 0.8, 1.0, 1.2, 1.6, 2.0);

  private final Providers providers;
  private final TurnPlayer.Delays delays;
  private final Map<Long, List<TurnPlayer.Result>> byWait = new TreeMap<>();
  private final Map<String, EndOfTurnClassifier.Result> verdicts = new HashMap<>();
  private final long configuredWait;
  private @Nullable Exception classifierFailure;

  public RecordingsRun(Providers providers, TurnPlayer.Delays delays) {
    this.providers = providers;
    this.delays = delays;
    configuredWait = providers.settings().get(Setting.VOTE_WAIT).toMillis();
  }

  /// Prints a table to `out`, or with `json` one object for each turn. Faults go to `err`.
  ///
  /// @return the exit status: 0, 1 if a provider failed, or 2 if a file is unusable
  public int run(Path folder, boolean json, PrintWriter out, PrintWriter err)
      throws InterruptedException {
    try (VoiceModel detector = providers.audio().newVoiceModel()) {
      Map<Path, List<TurnLabels.TurnEnd>> labelled = RecordingFolder.read(folder);
      play(labelled, detector, json ? out : new PrintWriter(Writer.nullWriter()));
      if (!json) {
        print(labelled.size(), out);
      }
      return 0;
    } catch (IOException | BadAudioException e) {
      err.println(ScoreReport.oneLine("Cannot score " + e.getMessage()));
      return 2;
    } catch (StreamException e) {
      err.println(ScoreReport.oneLine("Cannot score, since a provider failed: " + e.getMessage()));
      return 1;
    } finally {
      out.flush();
      err.flush();
    }
  }

  private void play(
      Map<Path, List<TurnLabels.TurnEnd>> labelled, VoiceModel detector, PrintWriter json)
      throws IOException, InterruptedException {
    TurnCoordinator.Builder coordinator =
        TurnManagers.unrecordedCoordinator(providers)
            .endOfTurn(askedOnce(providers.endOfTurn().create()));
    var listeners =
        new RecordedTurn.Listeners(
            detector,
            GateSettings.withSilence(coordinator.build().speechGap()),
            providers.recognizer().create(),
            providers.stallTimeout(),
            providers.acoustic().map(Provider::create).orElse(null));
    String language = providers.settings().find(Setting.ASR.language()).orElse("");
    for (Map.Entry<Path, List<TurnLabels.TurnEnd>> each : labelled.entrySet()) {
      short[] audio = AudioFiles.read(each.getKey(), Samples.RATE);
      int number = 0;
      for (SpokenTurn turn : RecordedTurn.in(audio, each.getValue(), listeners)) {
        for (long wait :
            WAIT_FACTORS.stream().map(f -> Math.round(f * configuredWait)).distinct().toList()) {
          TurnCoordinator managers = coordinator.voteWait(Duration.ofMillis(wait)).build();
          byWait
              .computeIfAbsent(wait, _ -> new ArrayList<>())
              .add(TurnPlayer.play(turn, managers, language, listeners.acoustic() != null, delays));
        }
        if (classifierFailure != null) {
          throw new StreamException(String.valueOf(classifierFailure.getMessage()));
        }
        json.println(toJson(each.getKey(), ++number, turn));
      }
    }
  }

  /// A remote classifier charges for each answer, and its own delay is no part of virtual time.
  private EndOfTurnClassifier askedOnce(EndOfTurnClassifier classifier) {
    return new EndOfTurnClassifier() {
      @Override
      public Result classify(Request request) throws Exception {
        try {
          Result known = verdicts.get(request.transcript());
          known = known != null ? known : classifier.classify(request);
          verdicts.put(request.transcript(), known);
          return known;
        } catch (Exception e) {
          classifierFailure = e;
          throw e;
        }
      }

      @Override
      public boolean isInstant() {
        return true;
      }
    };
  }

  private ObjectNode toJson(Path file, int number, SpokenTurn turn) {
    TurnPlayer.Result result = requireNonNull(byWait.get(configuredWait)).getLast();
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("file", file.getFileName().toString())
            .put("turn", number)
            .put("pauses", Math.max(0, turn.speech().size() - 1))
            .put("cut_ins", result.cutIns())
            .putNull("wait_ms");
    result.waitMillis().ifPresent(millis -> json.put("wait_ms", millis));
    return json;
  }

  private void print(int files, PrintWriter out) {
    out.printf(
        Locale.ROOT,
        "Turns: %d, in recordings: %d. Recognition counts as %d ms, and a reply as %d ms.%n%n",
        requireNonNull(byWait.get(configuredWait)).size(),
        files,
        delays.recognitionMillis(),
        delays.replyMillis());
    out.println("TURN_VOTE_WAIT_MS  Turns cut into  Mean wait ms  Median ms  Unanswered");
    byWait.forEach(
        (wait, results) -> {
          TurnScore score = TurnScore.of(results);
          out.printf(
              Locale.ROOT,
              "%17s  %7d (%3.0f%%)  %12d  %9d  %10d%n",
              (wait == configuredWait ? "now " : "") + wait,
              score.cutInto(),
              score.cutPercent(),
              score.meanWaitMillis(),
              score.medianWaitMillis(),
              score.unanswered());
        });
  }
}
