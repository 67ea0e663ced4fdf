package dev.antiphon.internal.call.core;

import dev.antiphon.agent.Message;
import dev.antiphon.agent.Prompt;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.JournalRecord;
import dev.antiphon.internal.call.Observation;
import dev.antiphon.internal.call.history.Restoration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Nothing that was cancelled plays, and the history is what the listener heard: in the journal, in
/// the items that the client retrieves, and in prompts.
final class HeardCheck extends Check {
  /// The core allows for clients that count in whole milliseconds, and decoders that lag.
  private static final long TOLERANCE_MILLIS = 10;

  /// One spoken message, as the log shows it.
  private static final class Spoken {
    long startNanos = Long.MAX_VALUE;

    /// The playback position at which it was cancelled.
    long cutNanos = Long.MAX_VALUE;

    /// How many of its sentences the core was told had been sent.
    int sent;

    boolean cleared;
    boolean clientReported;
    boolean deleted;
    boolean whole;
  }

  private final CallSimulator call;
  private final Restoration journal = new Restoration();
  private final Map<String, Spoken> messages = new LinkedHashMap<>();
  private final Map<Long, String> itemOfAttempt = new HashMap<>();
  private final Set<Long> attemptsEnded = new HashSet<>();
  private final Set<Long> responses = new HashSet<>();
  private final List<Item.Message> retrieved = new ArrayList<>();

  /// The tokens of replies that had been cut when a prompt was made that held them.
  private final Set<String> prompted = new HashSet<>();

  private final Map<String, String> itemOfToken = new HashMap<>();

  HeardCheck(CallSimulator call) {
    this.call = call;
  }

  private Spoken of(String itemId) {
    return messages.getOrDefault(itemId, new Spoken());
  }

  @Override
  void input(Input input) {
    switch (input) {
      case Input.SentenceBegan(long attempt, long position) -> {
        Spoken spoken = of(itemOfAttempt.get(attempt));
        spoken.startNanos = Math.min(spoken.startNanos, position);
      }
      case Input.SentenceSent sent when !attemptsEnded.contains(sent.attempt()) ->
          of(itemOfAttempt.get(sent.attempt())).sent++;
      case Input.Commanded(Command.Truncate cut, _, _) -> of(cut.itemId()).clientReported = true;
      case Input.Commanded(Command.ReportPlayback report, _, _) ->
          of(report.itemId()).clientReported = true;
      default -> {}
    }
  }

  @Override
  void effect(Effect effect) {
    switch (effect) {
      case Effect.OpenSpeech start -> itemOfAttempt.put(start.attempt(), start.itemId());
      case Effect.QueueSentence sentence ->
          tokens(sentence.caption())
              .forEach(token -> itemOfToken.put(token, itemOfAttempt.get(sentence.speech())));
      case Effect.Play play -> itemOfAttempt.put(play.attempt(), play.part().itemId());
      case Effect.EndAttempt(long attempt) -> attemptsEnded.add(attempt);
      case Effect.AskAgent ask when responses.add(ask.response()) -> notePrompt(ask.prompt());
      default -> {}
    }
  }

  private void notePrompt(Prompt prompt) {
    for (Message message : prompt.messages()) {
      if (message instanceof Message.Assistant said) {
        tokens(said.text()).stream()
            .filter(token -> of(itemOfToken.get(token)).cleared)
            .forEach(prompted::add);
      }
    }
  }

  @Override
  void observation(Observation observation) {
    switch (observation) {
      case JournalRecord record -> journal.add(record);
      case CallEvent.MessageStarted(CallEvent.Part part, _) when part.spoken() -> {
        var spoken = new Spoken();
        spoken.deleted = part.outOfBand();
        messages.put(part.itemId(), spoken);
      }
      case CallEvent.MessageDone done ->
          of(done.item().id()).whole = done.item().status() == Item.Status.COMPLETED;
      case CallEvent.PlaybackCleared _ -> messages.values().forEach(each -> each.cleared = true);
      case CallEvent.ItemDeleted(String id) -> of(id).deleted = true;
      case CallEvent.ItemRetrieved(Item.Message item)
          when messages.containsKey(item.id()) && item.role() == Item.Role.ASSISTANT ->
          retrieved.add(item);
      case CallEvent.ResponseDone done
          when done.outcome() == CallEvent.Outcome.CANCELLED
              || done.outcome() == CallEvent.Outcome.INTERRUPTED ->
          done.output().forEach(item -> of(item.id()).cutNanos = step.now().playedNanos());
      default -> {}
    }
  }

  @Override
  void atFinish() {
    var history = new HashMap<String, List<String>>();
    for (Item item : journal.finish(_ -> {}).items()) {
      if (item instanceof Item.Message said && said.role() == Item.Role.ASSISTANT) {
        history.put(said.id(), tokens(said.text()));
      }
    }
    messages.forEach((id, spoken) -> check(id, spoken, history.getOrDefault(id, List.of())));
    for (Item.Message item : retrieved) {
      require(
          heard(item.id(), TOLERANCE_MILLIS, Long.MAX_VALUE).containsAll(tokens(item.text())),
          "a retrieved item was heard",
          item);
    }
    for (String token : prompted) {
      require(
          heard(itemOfToken.get(token), TOLERANCE_MILLIS, Long.MAX_VALUE).contains(token),
          "a prompt holds what was heard",
          token);
    }
  }

  private void check(String id, Spoken spoken, List<String> kept) {
    if (spoken.cutNanos != Long.MAX_VALUE) {
      long allowedMillis = Math.max(0, spoken.cutNanos - spoken.startNanos) / 1_000_000;
      require(call.playback.playedMillis(id) <= allowedMillis, "nothing cancelled plays", id);
    }
    // A sentence may be given up just as it is completed, or just short of a word.
    List<String> doubted =
        call.playback.sentences().stream()
            .filter(sentence -> sentence.reading.takenForCut)
            .flatMap(
                sentence ->
                    tokens(sentence.text).stream()
                        .filter(
                            token ->
                                !sentence.reading.cut
                                    || !tokens(sentence.heardText(0)).contains(token)))
            .filter(token -> !kept.contains(token))
            .toList();
    var most = new ArrayList<>(heard(id, TOLERANCE_MILLIS, Long.MAX_VALUE));
    most.removeAll(doubted);
    require(
        kept.size() <= most.size() && most.subList(0, kept.size()).equals(kept),
        "the history was heard",
        id + " keeps " + kept + " of " + most);
    // A service's text belongs to its audio only as a whole.
    boolean aligned = call.kind instanceof CallSetup.Stages || spoken.whole;
    if (aligned && !spoken.clientReported && !spoken.deleted) {
      var least = new ArrayList<>(heard(id, 0, spoken.sent));
      least.removeAll(doubted);
      require(
          kept.containsAll(least),
          "what was heard is in the history",
          id + " keeps " + kept + " of " + least);
    }
  }

  private List<String> heard(String itemId, long toleranceMillis, long sentences) {
    return call.playback.sentences().stream()
        .filter(sentence -> sentence.itemId.equals(itemId))
        .limit(sentences)
        .flatMap(sentence -> tokens(sentence.heardText(toleranceMillis)).stream())
        .toList();
  }
}
