package dev.antiphon.internal.call.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.agent.Phrases;
import dev.antiphon.agent.Tool;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Destination;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.PhraseBook;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.internal.call.Tier;
import dev.antiphon.internal.call.TurnDetection;
import dev.antiphon.internal.call.core.SimulatedStages.Answer;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.turn.TurnCoordinator;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// What happens to a call in a [Timeline]. An entry that starts with a time is something that the
/// caller or the client does: see [#act]. Any other sets the call up: see [#set].
///
/// A stage's entry lists how it takes each request, with `/` between them, and the last goes for
/// all the rest. `agent 100 "Hi." / fails` is an agent that greets after 100 ms, and from then on
/// fails at once.
final class Story {
  private static final Pattern WORD = Pattern.compile("\"[^\"]*\"|\\S+");

  private static final long HEDGE_MILLIS = 4_000;

  /// The rest of one entry.
  private record Words(Deque<String> left) {
    static Words of(String entry) {
      return new Words(
          new ArrayDeque<>(WORD.matcher(entry).results().map(word -> word.group()).toList()));
    }

    String next() {
      return left.remove();
    }

    boolean take(String word) {
      return word.equals(left.peek()) && left.remove(word);
    }

    boolean hasNumber() {
      return !left.isEmpty() && Character.isDigit(left.element().charAt(0));
    }

    int number() {
      return Integer.parseInt(next().replace("#", ""));
    }

    int numberOr(int otherwise) {
      return hasNumber() ? number() : otherwise;
    }

    boolean hasText() {
      return !left.isEmpty() && left.element().startsWith("\"");
    }

    String text() {
      return hasText() ? next().replace("\"", "").replace("\\n", "\n") : "";
    }

    boolean endsPart() {
      return left.isEmpty() || left.element().equals("/");
    }

    /// Gives the parts in turn, and then the last one for ever.
    <T> Supplier<T> parts(Function<Words, T> parser) {
      var parts = new ArrayDeque<T>();
      do {
        parts.add(parser.apply(this));
      } while (take("/"));
      return () -> parts.size() > 1 ? parts.remove() : parts.element();
    }
  }

  private final CallSimulator call;
  private final SimulatedStages stages;
  private final Map<Stage, Redundancy> redundancy = new EnumMap<>(Stage.class);
  private Duration slowToolDelay = Duration.ZERO;
  private PhraseBook phrases = PhraseBook.BUILT_IN;
  private Duration repromptDelay = Duration.ZERO;
  private boolean voiceOnly;
  private long lastMillis;
  private int items;
  private int results;

  Story(CallSimulator call) {
    this.call = call;
    stages = call.stages;
  }

  long lastMillis() {
    return lastMillis;
  }

  void add(String entry) {
    Words words = Words.of(entry);
    if (words.hasNumber()) {
      int millis = words.number();
      lastMillis = Math.max(lastMillis, millis);
      call.clock.at(millis, () -> readAll(words, this::act));
    } else {
      readAll(words, this::set);
      if (call.kind instanceof CallSetup.Stages old) {
        call.kind =
            new CallSetup.Stages(
                old.turns(),
                stages.sound != null,
                redundancy,
                slowToolDelay,
                phrases,
                old.language(),
                voiceOnly,
                new CallSetup.Reprompts(repromptDelay, voiceOnly));
      }
    }
  }

  private static void readAll(Words words, Consumer<Words> reader) {
    reader.accept(words);
    assertThat(words.left()).as("Words that were not understood").isEmpty();
  }

  private void set(Words words) {
    String name = words.next();
    switch (name) {
      case "coordinator" -> {
        call.kind = CallSimulator.cascade(TurnCoordinator.builder().build());
        call.options = withDetection(new TurnDetection.Semantic(words.numberOr(0), true, true));
      }
      case "service" -> call.kind = CallSimulator.DIALOGUE;
      case "service-without-text" ->
          call.kind = new CallSetup.Service("Duplex", true, false, false);
      case "translator" -> call.kind = new CallSetup.Service("Translator", false, false, true);
      case "telephone" -> voiceOnly = true;
      case "slow-tool-ack" -> {
        slowToolDelay = Duration.ofMillis(words.number());
        String filler = words.text();
        if (!filler.isEmpty()) {
          phrases =
              phrases.with(old -> new Phrases(filler, old.apology(), old.goodbye()), Map.of());
        }
      }
      case "reprompt" -> repromptDelay = Duration.ofMillis(words.number());
      case "factory" ->
          stages.factoryControls.add(
              new Input.Commanded(command(words.next(), words), "request", 0));
      case "tool-does" -> {
        String tool = words.next();
        Input control = control(words.next(), words);
        stages.toolControls.put(
            tool,
            run ->
                List.of(
                    control,
                    new Input.ToolLeftCall(
                        run.attempt(), tool, control instanceof Input.HandOver)));
      }
      case "tool-timeout" -> stages.timeouts.put(words.next(), Duration.ofMillis(words.number()));
      case "remote" -> redundancy.put(stage(words), new Redundancy(false, HEDGE_MILLIS));
      case "fallback" -> setFallback(stage(words), words);
      case "down" -> call.availability = new Availability(primaryOf(words), Set.of());
      case "over-budget" -> call.availability = new Availability(Set.of(), primaryOf(words));
      case "timed-words" -> stages.timesWords = true;
      case "client-pauses" -> call.clientPausesAtOnce = true;
      case "lead" -> call.leadMillis = words.number();
      case "expiry" -> call.expiryMillis = words.number();
      case "idle-limit" -> call.maxIdleMillis = words.number();
      case "stall-limit" -> call.stallMillis = words.number();
      case "inbox-delay" -> {
        int millis = words.number();
        call.inboxDelay = () -> millis;
      }
      case "streaming" -> stages.streams = _ -> true;
      case "cancel-ignored" -> stages.ignoresCancel = true;
      case "recognizer" -> stages.recognizer = words.parts(Story::answer);
      case "synthesizer" -> {
        Supplier<Answer> answers = words.parts(Story::answer);
        stages.synthesizer = _ -> answers.get();
      }
      case "sentences" -> {
        Supplier<Integer> lengths = words.parts(Words::number);
        stages.sentenceMillis = _ -> lengths.get();
      }
      case "tool" -> {
        String tool = words.next();
        Supplier<Answer> answers = words.parts(Story::answer);
        stages.tools.put(tool, _ -> answers.get());
      }
      case "agent", "model" -> {
        stages.agentIsModel = name.equals("model");
        Supplier<Consumer<AgentScript>> rounds = words.parts(Story::round);
        stages.agent = (_, reply) -> rounds.get().accept(reply);
      }
      case "agent-greets" -> stages.choices = new AgentChoices(null, null, words.text(), null);
      case "agent-language" -> stages.choices = new AgentChoices(null, null, null, words.next());
      case "replies-early" -> stages.repliesEarly = true;
      case "sound" -> stages.sound = words.parts(each -> each.number() / 100.0);
      case "agent-turns-away" -> stages.turnsAway = true;
      default -> call.options = option(name, words);
    }
  }

  private static Stage stage(Words words) {
    return switch (words.next()) {
      case "recognizer" -> Stage.RECOGNITION;
      case "model" -> Stage.MODEL;
      case "synthesizer" -> Stage.SYNTHESIS;
      default -> throw new IllegalArgumentException("No such stage");
    };
  }

  private static Set<Availability.Key> primaryOf(Words words) {
    return Set.of(new Availability.Key(stage(words), Tier.PRIMARY));
  }

  private void setFallback(Stage stage, Words words) {
    redundancy.put(
        stage, new Redundancy(true, stage == Stage.MODEL ? Redundancy.NO_HEDGE : HEDGE_MILLIS));
    if (stage == Stage.MODEL) {
      Supplier<Consumer<AgentScript>> rounds = words.parts(Story::round);
      stages.fallbackModel = (_, reply) -> rounds.get().accept(reply);
    } else if (stage == Stage.RECOGNITION) {
      stages.fallbackRecognizer = words.parts(Story::answer);
    } else {
      Supplier<Answer> answers = words.parts(Story::answer);
      stages.fallbackSynthesizer = _ -> answers.get();
    }
  }

  /// The client's options with one changed, from the start or by `configure`.
  private CallOptions option(String name, Words words) {
    CallOptions old = call.options;
    return switch (name) {
      case "push-to-talk" -> withDetection(null);
      case "by-silence" -> withDetection(CallSimulator.BY_SILENCE);
      case "no-barge-in" -> withDetection(new TurnDetection.Silence(0.5, 300, 500, 0, true, false));
      case "no-answers" -> withDetection(new TurnDetection.Silence(0.5, 300, 500, 0, false, true));
      case "idle-timeout" ->
          withDetection(new TurnDetection.Silence(0.5, 300, 500, words.number(), true, true));
      case "language" ->
          new CallOptions(old.inputFormat(), words.next(), old.turnDetection(), old.reply());
      case "text-only" -> withReply(CallSimulator.reply(false, old.reply().tools()));
      case "client-tool" ->
          withReply(
              CallSimulator.reply(
                  old.reply().spoken(), List.of(new Tool.Spec(words.next(), "", "{}"))));
      default -> throw new IllegalArgumentException(name);
    };
  }

  private CallOptions withDetection(@Nullable TurnDetection detection) {
    return new CallOptions(
        CallSimulator.FORMAT, call.options.language(), detection, call.options.reply());
  }

  private CallOptions withReply(ReplyOptions reply) {
    return new CallOptions(
        CallSimulator.FORMAT, call.options.language(), call.options.turnDetection(), reply);
  }

  /// `half`, if half of the audio comes first; a delay or `never`; then any text, or a [#failure].
  private static Answer answer(Words words) {
    boolean half = words.take("half");
    Answer answer = words.take("never") ? Answer.NEVER : Answer.after(words.numberOr(0));
    answer = half ? answer.inMidSentence() : answer;
    Failure failure = failure(words);
    if (failure != null) {
      return answer.failing(failure);
    }
    return words.hasText() ? answer.saying(words.text()) : answer;
  }

  /// `drops` and `times-out` may be retried, and `busy` after so long; `fails` and `filtered` not.
  private static @Nullable Failure failure(Words words) {
    if (words.take("busy")) {
      return SimulatedStages.BUSY.withRetryAfter(Duration.ofMillis(words.number()));
    }
    return Map.of(
            "drops", SimulatedStages.DROPPED,
            "times-out", Failure.timeout("Late"),
            "fails", SimulatedStages.REFUSED,
            "filtered", SimulatedStages.FILTERED)
        .entrySet()
        .stream()
        .filter(entry -> entry.getKey().equals(words.left().peek()))
        .findFirst()
        .filter(entry -> words.take(entry.getKey()))
        .map(Map.Entry::getValue)
        .orElse(null);
  }

  /// Pauses, texts and actions, in their order.
  private static Consumer<AgentScript> round(Words words) {
    Consumer<AgentScript> round = _ -> {};
    while (!words.endsPart()) {
      round = round.andThen(action(words));
    }
    return round;
  }

  private static Consumer<AgentScript> action(Words words) {
    if (words.hasNumber()) {
      int millis = words.number();
      return reply -> reply.pause(millis);
    }
    if (words.hasText()) {
      String text = words.text();
      return reply -> reply.say(text);
    }
    Failure failure = failure(words);
    if (failure != null) {
      return reply -> reply.fail(failure);
    }
    String name = words.next();
    return switch (name) {
      case "rambles" -> {
        int gap = words.number();
        yield reply -> {
          for (int i = 0; i < 2_000; i++) {
            reply.say("And so it goes on and on, as it did before that time. ").pause(gap);
          }
        };
      }
      case "calls" -> {
        String tool = words.next();
        yield reply -> reply.callTool("call_0", tool);
      }
      case "counts" -> {
        int input = words.number();
        int output = words.number();
        yield reply -> reply.countTokens(input, output);
      }
      case "hangs-up" -> AgentScript::hangUp;
      case "runs-out" -> AgentScript::reachTokenLimit;
      case "never" -> AgentScript::hang;
      default -> throw new IllegalArgumentException(name);
    };
  }

  /// Speech lasts 500 ms unless a length is given. `#2` is the second response, or its message.
  private void act(Words words) {
    String name = words.next();
    switch (name) {
      case "say", "noise" -> call.microphone.speak(words.numberOr(500), words.text());
      case "upload" -> call.microphone.upload(words.numberOr(500), words.text());
      case "upload-silence" -> call.microphone.uploadSilence(words.number());
      case "mute" -> call.microphone.mute();
      case "lag" -> call.microphone.lag(words.number());
      case "hang-up" -> call.hangUp();
      case "press" ->
          words.text().chars().forEach(key -> call.submit(new Command.PressKey((char) key)));
      case "hand-over" -> call.post(control(name, words));
      case "session-lost" -> call.service().loseSession(SimulatedStages.DROPPED, null);
      default -> call.submit(command(name, words));
    }
  }

  private Input control(String name, Words words) {
    if (!name.equals("hand-over")) {
      return new Input.Commanded(command(name, words), null, 0);
    }
    var choices = new AgentChoices("Be new.", "new", words.hasText() ? words.text() : null, null);
    return new Input.HandOver(new Input.AgentChose(choices, false), false);
  }

  private Command command(String name, Words words) {
    return switch (name) {
      case "configure" -> new Command.Configure(option(words.next(), words));
      case "commit" -> new Command.CommitInput();
      case "end-turn" -> new Command.EndTurn();
      case "clear" -> new Command.ClearInput();
      case "greet" -> new Command.Greet(words.text());
      case "respond" ->
          new Command.Respond(call.options.reply(), words.take("out-of-band"), null, null);
      case "cancel" -> new Command.Cancel(words.endsPart() ? null : responseId(words.number()));
      case "announce" -> new Command.Say(words.text(), false);
      case "notice" -> new Command.Say(words.text(), true);
      case "reply" -> new Command.ReplyUnasked(words.text());
      case "agent-hangs-up" -> new Command.HangUp();
      case "transfer" -> new Command.Transfer(new Destination("+18005550199"));
      case "back" -> new Command.ReturnFromTransfer("busy");
      case "patience" -> new Command.AllowPauses(Duration.ofMillis(words.number()));
      case "handle-silence" -> new Command.HandleSilence(true);
      case "pause-recording" -> new Command.PauseRecording(true);
      case "resume-recording" -> new Command.PauseRecording(false);
      case "handle-keys" -> new Command.HandleKeys(true);
      case "stop-reply" -> new Command.StopReply();
      case "type" ->
          add(
              new Item.Message(
                  words.hasNumber() ? messageId(words.number()) : newItemId(),
                  Item.Role.USER,
                  false,
                  words.text(),
                  Item.Status.COMPLETED));
      case "result" -> {
        int number = words.hasText() ? ++results : words.number();
        String callId =
            call.observed(CallEvent.FunctionCalled.class).get(number - 1).item().callId();
        yield add(new Item.FunctionOutput(newItemId(), callId, words.text()));
      }
      case "truncate" -> new Command.Truncate(messageId(words.number()), words.number());
      case "report" -> new Command.ReportPlayback(messageId(words.number()), words.number());
      case "delete" -> new Command.DeleteItem(messageId(words.number()));
      default -> throw new IllegalArgumentException(name);
    };
  }

  private static Command add(Item item) {
    return new Command.AddItem(item, null, null);
  }

  private String newItemId() {
    return "client_" + ++items;
  }

  private String responseId(int number) {
    return call.observed(CallEvent.ResponseCreated.class).get(number - 1).responseId();
  }

  private String messageId(int number) {
    return call.observed(CallEvent.MessageStarted.class).stream()
        .map(CallEvent.MessageStarted::part)
        .filter(part -> part.responseId().equals(responseId(number)))
        .findFirst()
        .orElseThrow()
        .itemId();
  }
}
