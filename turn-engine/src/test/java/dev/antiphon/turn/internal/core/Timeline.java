package dev.antiphon.turn.internal.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.turn.EndOfTurnClassifier.Result;
import dev.antiphon.turn.EndOfTurnClassifier.Status;
import dev.antiphon.turn.InterruptionClassifier.Label;
import dev.antiphon.turn.InterruptionClassifier.Verdict;
import dev.antiphon.turn.TurnDecision;
import dev.antiphon.turn.TurnDecision.Commit;
import dev.antiphon.turn.TurnDecision.Discard;
import dev.antiphon.turn.TurnDecision.OpenInput;
import dev.antiphon.turn.TurnDecision.Pause;
import dev.antiphon.turn.TurnDecision.RequestFinal;
import dev.antiphon.turn.TurnDecision.Respond;
import dev.antiphon.turn.TurnDecision.Resume;
import dev.antiphon.turn.TurnDecision.Yield;
import dev.antiphon.turn.TurnEvent;
import dev.antiphon.turn.TurnEvent.FinalTranscript;
import dev.antiphon.turn.TurnEvent.InputsWithdrawn;
import dev.antiphon.turn.TurnEvent.PlaybackProgress;
import dev.antiphon.turn.TurnEvent.ResponseEnded;
import dev.antiphon.turn.TurnEvent.ResponseStarted;
import dev.antiphon.turn.TurnEvent.ResponseYielded;
import dev.antiphon.turn.TurnEvent.SpeechStarted;
import dev.antiphon.turn.TurnEvent.SpeechStopped;
import dev.antiphon.turn.TurnEvent.Transcript;
import dev.antiphon.turn.TurnEvent.TranscriptFailed;
import dev.antiphon.turn.TurnPolicy;
import dev.antiphon.turn.TurnSnapshot;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/// Plays a story to the core in virtual time, and checks that it decides exactly what the story's
/// `>` lines say. A scripted call answers finals, yields and requests for a response at once.
///
/// | Line | Meaning |
/// |---|---|
/// | `0-800 say TEXT` | Speech. Its text streams at 800, or comes in a batch with the stop at 1056 |
/// | `0 start`, `0 stop` | The detector's events alone; optionally with a position in the audio |
/// | `0 sound PROBABILITY` | The acoustic score of the latest pause |
/// | `0 text TEXT`, `0 hint TEXT` | A transcript, without or with an endpoint |
/// | `0 speak ID HEARD/PLAYING` | That response has started, and has been played so far |
/// | `0 started ID`, `ended ID`, `yielded ID`, `final ID TEXT`, `failed ID`, `withdrawn` | Those events |
/// | `model TEXT = LABEL CONFIDENCE MILLIS` | The answer to that text; otherwise complete, or interrupt |
/// | `manual ACTION...` | The call does not answer those decisions |
/// | `show ACTION...` | Also check those: `open`, `request_final`, `ask`, `observed`, `state` |
/// | `set KEY VALUE`, `policy NAME`, `recognition MILLIS` | Tuning, and a batch run's length |
/// | `streaming: LINE`, `batch: LINE` | Only with that recogniser |
final class Timeline implements ClassifierQuery.Dispatcher {
  private final Recogniser recogniser;
  private final Agenda agenda = new Agenda();
  private final List<String> expected = new ArrayList<>();
  private final List<String> seen = new ArrayList<>();
  private final Set<String> manual = new HashSet<>();
  private final Set<String> hidden =
      new HashSet<>(Set.of("open", "request_final", "ask", "observed", "state"));
  private final Map<String, String[]> model = new HashMap<>();
  private Tuning tuning;
  private TurnPolicy policy = TurnPolicy.standard();
  private Coordinator core;
  private TurnSnapshot shown = new TurnSnapshot(TurnSnapshot.Floor.USER, 0, 0, 0, false);
  private long recognitionMillis;
  private long lastResponse;
  private long lastStopSample;
  private boolean speaking;
  private String take = "";
  private int cuts;

  final List<ClassifierQuery> questions = new ArrayList<>();

  Timeline(Recogniser recogniser, String story) {
    this.recogniser = recogniser;
    tuning = Tuning.DEFAULTS.with(Tunable.TRANSCRIPTS_STREAM, streams() ? 1 : 0);
    story.lines().map(String::strip).filter(line -> !line.isEmpty()).forEach(this::read);
  }

  Timeline under(TurnPolicy custom) {
    policy = custom;
    return this;
  }

  Timeline check() {
    core = new Coordinator(tuning, policy, this::carryOut, this);
    agenda.run(core::deadlineMillis, () -> send(TurnEvent.TICK));
    assertThat(String.join("\n", seen)).isEqualTo(String.join("\n", expected));
    return this;
  }

  private boolean streams() {
    return recogniser == Recogniser.STREAMING;
  }

  private void read(String line) {
    String[] parts = line.split(" +", 2);
    String rest = parts[1];
    String[] words = rest.split(" +", 0);
    switch (parts[0]) {
      case "streaming:", "batch:" -> {
        if (streams() == parts[0].equals("streaming:")) {
          read(rest);
        }
      }
      case ">" -> expected.add(rest);
      case "manual" -> manual.addAll(List.of(words));
      case "show" -> hidden.removeAll(List.of(words));
      case "policy" -> policy = BuiltInPolicy.named(rest).orElseThrow();
      case "recognition" -> recognitionMillis = Long.parseLong(rest);
      case "set" -> tuning = tuning.with(tunable(words[0]), Double.parseDouble(words[1]));
      case "model" -> model.put(rest.split(" = ", 2)[0], rest.split(" = ", 2)[1].split(" ", 0));
      default -> plan(parts[0].split("-", 2), words[0], rest.substring(words[0].length()).strip());
    }
  }

  private static Tunable tunable(String key) {
    return Stream.of(Tunable.values()).filter(it -> it.key().equals(key)).findAny().orElseThrow();
  }

  private void plan(String[] times, String what, String rest) {
    long at = Long.parseLong(times[0]);
    if (what.equals("say")) {
      say(at, Long.parseLong(times[1]), rest);
      return;
    }
    String[] split = (rest + " ").split(" ", 2);
    long id = split[0].matches("\\d+") ? Long.parseLong(split[0]) : -1;
    String text = split[1].strip();
    agenda.at(
        at,
        switch (what) {
          case "start" -> () -> start(id < 0 ? at - 96 : id);
          case "stop" -> () -> stop(id < 0 ? at - 256 : id);
          case "text", "hint" -> () -> hear(rest, what.equals("hint"));
          case "speak" -> () -> speak(id, text.split("/", 2));
          case "sound" ->
              () -> send(new TurnEvent.PauseScored(lastStopSample, Double.parseDouble(rest)));
          case "started" -> () -> started(id);
          case "ended" -> () -> send(new ResponseEnded(id));
          case "yielded" -> () -> send(new ResponseYielded(id));
          case "final" -> () -> send(new FinalTranscript(id, text));
          case "failed" -> () -> send(new TranscriptFailed(id));
          case "withdrawn" -> () -> send(new InputsWithdrawn());
          default -> throw new IllegalArgumentException(what);
        });
  }

  private void say(long from, long to, String text) {
    agenda.at(from + 96, () -> start(from));
    agenda.at(
        to,
        () -> {
          take = TextOps.join(take, text);
          if (streams() && !text.isEmpty()) {
            send(new Transcript(take, false));
          }
        });
    agenda.at(
        to + 256,
        () -> {
          int cutsAtStop = cuts;
          String heard = take;
          stop(to);
          agenda.after(
              recognitionMillis,
              () -> {
                if (!streams() && cuts == cutsAtStop) {
                  send(new Transcript(heard, !speaking));
                }
              });
        });
  }

  private void start(long audioMillis) {
    speaking = true;
    send(new SpeechStarted(audioMillis * 16, 96));
  }

  private void stop(long audioMillis) {
    speaking = false;
    lastStopSample = audioMillis * 16;
    send(new SpeechStopped(audioMillis * 16, 256));
  }

  private void hear(String text, boolean endpoint) {
    take = text;
    send(new Transcript(text, endpoint));
  }

  private void started(long id) {
    lastResponse = id;
    send(new ResponseStarted(id));
  }

  private void speak(long id, String[] sentences) {
    if (id > lastResponse) {
      started(id);
    }
    send(new PlaybackProgress(id, sentences[0].strip(), sentences[1].strip()));
  }

  private void send(TurnEvent event) {
    core.step(event, agenda.now());
    TurnSnapshot now = core.snapshot();
    if (!now.equals(shown)) {
      shown = now;

      see(
          "state",
          "state %s floor=%s input=%d.%d response=%d%s"
              .formatted(
                  now.state(),
                  now.floor(),
                  now.inputId(),
                  now.revision(),
                  now.responseId(),
                  now.awaitingFinal() ? " awaiting final" : "")
              .toLowerCase(Locale.ROOT));
    }
  }

  private void carryOut(TurnDecision decision) {
    String action = decision.action();
    String kind = action.endsWith("_observed") ? "observed" : action;
    see(kind, action + subject(decision) + ": " + decision.reason().code());
    TurnEvent answer =
        switch (decision) {
          case RequestFinal it -> new FinalTranscript(it.inputId(), cut());
          case Yield it -> new ResponseYielded(it.responseId());
          case Respond _ when !manual.contains(action) -> new ResponseStarted(++lastResponse);
          default -> null;
        };
    if (answer != null && !manual.contains(action)) {
      agenda.after(0, () -> send(answer));
    }
  }

  private String cut() {
    String text = take;
    take = "";
    cuts++;
    return text;
  }

  private static String subject(TurnDecision decision) {
    return switch (decision) {
      case OpenInput it -> " " + it.inputId();
      case RequestFinal it -> " " + it.inputId();
      case Discard it -> " " + it.inputId();
      case TurnDecision.Prepare it -> " " + it.inputId() + " '" + it.text() + "'";
      case TurnDecision.DropPrepared it -> " " + it.inputId();
      case Commit(long id, String text, long continued, _) ->
          " " + id + " '" + text + "'" + (continued == 0 ? "" : " after " + continued);
      case Yield it -> " " + it.responseId();
      case Pause it -> " " + it.responseId();
      case Resume it -> " " + it.responseId();
      default -> "";
    };
  }

  private void see(String kind, String line) {
    if (!hidden.contains(kind)) {
      seen.add(agenda.now() + " " + line);
    }
  }

  @Override
  public void ask(ClassifierQuery question) {
    questions.add(question);
    boolean ending = question.kind() == ClassifierQuery.Kind.END_OF_TURN;
    see("ask", "ask " + (ending ? "end of turn" : "interruption") + " '" + question.text() + "'");
    String[] reply = model.getOrDefault(question.text(), new String[] {""});
    String label = reply[0].toUpperCase(Locale.ROOT);
    double confidence = reply.length > 1 ? Double.parseDouble(reply[1]) : 0.99;
    long token = question.token();
    ClassifierAnswer answer;
    if (label.equals("THROWS")) {
      answer = new ClassifierAnswer.Failed(token, "IOException");
    } else if (ending) {
      Status status = label.isEmpty() ? Status.COMPLETE : Status.valueOf(label);
      long wait = reply.length > 3 ? Long.parseLong(reply[3]) : 0;
      answer = new ClassifierAnswer.EndOfTurn(token, new Result(status, confidence, wait, "model"));
    } else {
      Label said = label.isEmpty() ? Label.INTERRUPT : Label.valueOf(label);
      answer = new ClassifierAnswer.Interruption(token, new Verdict(said, confidence, "model"));
    }
    // It answers even if withdrawn, as a model that ignores cancellation would.
    agenda.after(reply.length > 2 ? Long.parseLong(reply[2]) : 0, () -> send(answer));
  }

  @Override
  public void withdraw(long token) {
    see("ask", "withdraw question " + token);
  }
}
