package dev.antiphon.internal.call.core;

import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.CallEvent;
import dev.antiphon.internal.call.CallEvent.Outcome;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.JournalRecord;
import dev.antiphon.internal.call.Problem;
import dev.antiphon.internal.call.history.Conversation;
import dev.antiphon.internal.call.history.SpokenReply;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// What the client, the history and the journal get of one response: at most one message, then
/// function calls.
final class ResponseOutput {
  private final Step step;
  private final Conversation conversation;
  private final UsageRecorder usage;
  private final Command.Respond request;
  private final CallEvent.Part message;
  private final List<Item> functionCalls = new ArrayList<>();
  private boolean messageOpen;
  private boolean generationEnded;
  private int charsSent;
  private int inputTokens;
  private int outputTokens;
  private int inputTokensRecorded;
  private int outputTokensRecorded;

  ResponseOutput(
      Step step,
      Conversation conversation,
      UsageRecorder usage,
      Command.Respond request,
      CallEvent.Part message) {
    this.step = step;
    this.conversation = conversation;
    this.usage = usage;
    this.request = request;
    this.message = message;
  }

  void announce() {
    step.send(new CallEvent.ResponseCreated(message.responseId(), request));
  }

  /// `spoken` is null for a written message. Repeats do nothing.
  void openMessage(@Nullable SpokenReply spoken) {
    if (messageOpen) {
      return;
    }
    messageOpen = true;
    if (!request.outOfBand() && spoken != null) {
      conversation.append(spoken);
    } else if (!request.outOfBand()) {
      conversation.appendUnwritten(written("", Item.Status.IN_PROGRESS));
    }
    step.send(new CallEvent.MessageStarted(message, conversation.previousId(message.itemId())));
  }

  /// Sends what is new of the message's text so far.
  void sendText(StringBuilder text) {
    if (charsSent < text.length()) {
      step.send(new CallEvent.MessageDelta(message, text.substring(charsSent)));
      charsSent = text.length();
    }
  }

  void addTokens(int input, int output) {
    inputTokens += input;
    outputTokens += output;
  }

  int tokens() {
    return inputTokens + outputTokens;
  }

  /// For a response that was never announced: records only what it cost.
  void discard() {
    usage.record(null, inputTokens, outputTokens);
  }

  /// The text is final. Its audio may take long yet, so it is recorded now. Repeats do nothing.
  void endGeneration(CharSequence text, boolean whole, List<Message.ToolCall> clientCalls) {
    if (generationEnded) {
      return;
    }
    generationEnded = true;
    if (messageOpen) {
      step.observe(new JournalRecord.Generated(message, text.toString(), whole));
    }
    recordTokens();
    clientCalls.forEach(this::callFunction);
  }

  private void recordTokens() {
    usage.record(
        message.responseId(),
        inputTokens - inputTokensRecorded,
        outputTokens - outputTokensRecorded);
    inputTokensRecorded = inputTokens;
    outputTokensRecorded = outputTokens;
  }

  private void recordRest(CharSequence text) {
    endGeneration(text, false, List.of());
    if (inputTokens != inputTokensRecorded || outputTokens != outputTokensRecorded) {
      recordTokens();
    }
  }

  private void callFunction(Message.ToolCall call) {
    var item = new Item.FunctionCall(step.newId("item"), call.id(), call.name(), call.arguments());
    int index = (messageOpen ? 1 : 0) + functionCalls.size();
    functionCalls.add(item);
    if (request.outOfBand()) {
      step.observe(new JournalRecord.Added(item, null, JournalRecord.Reach.CLIENT, null));
    } else {
      conversation.append(item);
    }
    var part =
        new CallEvent.Part(message.responseId(), index, item.id(), false, request.outOfBand());
    step.send(new CallEvent.FunctionCalled(part, item, conversation.previousId(item.id())));
  }

  /// Sends the closing events. `spoken` is how a spoken message ended.
  void finish(
      CharSequence text,
      Outcome outcome,
      @Nullable Problem problem,
      Item.@Nullable Message spoken) {
    recordRest(text);
    if (outcome == Outcome.CANCELLED && !request.outOfBand()) {
      step.observe(new JournalRecord.Cancelled(message.responseId()));
    }
    var output = new ArrayList<Item>();
    if (messageOpen) {
      var status = outcome == Outcome.COMPLETED ? Item.Status.COMPLETED : Item.Status.INCOMPLETE;
      Item.Message item = spoken != null ? spoken : written(text, status);
      if (!request.outOfBand()) {
        conversation.update(item);
      }
      step.send(
          new CallEvent.MessageDone(message, item, conversation.previousId(message.itemId())));
      output.add(item);
    }
    output.addAll(functionCalls);
    step.send(
        new CallEvent.ResponseDone(
            message.responseId(),
            request,
            outcome,
            problem,
            List.copyOf(output),
            inputTokens,
            outputTokens));
  }

  /// Records what there is, for a client that has gone.
  void abandon(CharSequence text) {
    recordRest(text);
    if (messageOpen && !message.spoken()) {
      conversation.update(written(text, Item.Status.INCOMPLETE));
    }
  }

  private Item.Message written(CharSequence text, Item.Status status) {
    return new Item.Message(message.itemId(), Item.Role.ASSISTANT, false, text.toString(), status);
  }
}
