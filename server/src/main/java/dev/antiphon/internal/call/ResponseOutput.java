package dev.antiphon.internal.call;

import dev.antiphon.agent.Message;
import dev.antiphon.internal.call.CallEvent.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/// What the client and the history get of one response: at most one message, then function calls.
/// Call thread only.
public final class ResponseOutput {
  private final String id = Ids.next("resp");
  private final String messageId = Ids.next("item");
  private final CallContext call;
  private final Command.Respond request;
  private final List<Item> functionCalls = new ArrayList<>();
  private final StringBuilder written = new StringBuilder();
  private CallEvent.@Nullable Part message;
  private Runnable lastCount = () -> {};
  private boolean generationEnded;
  private boolean usageRecorded;
  private int inputTokensRecorded;
  private int outputTokensRecorded;

  public ResponseOutput(CallContext call, Command.Respond request) {
    this.call = call;
    this.request = request;
  }

  public String id() {
    return id;
  }

  public String messageId() {
    return messageId;
  }

  public boolean hasMessage() {
    return message != null;
  }

  public void announce() {
    call.recorder().opened(this);
    call.emit(new CallEvent.ResponseCreated(id, request));
  }

  /// Opens a spoken message, whose transcript and audio the caller sends.
  public Delivery startSpeech(Runnable onSentence) {
    var delivery = new Delivery(newMessage(true), call.playback(), onSentence);
    if (!request.outOfBand()) {
      call.conversation().append(delivery.reply());
    }
    call.emit(new CallEvent.MessageStarted(delivery.part(), previousId(messageId)));
    return delivery;
  }

  /// Notes text that was generated for the spoken message.
  public void willSpeak(String text) {
    written.append(text);
  }

  /// No more text will come. Its audio may take long yet, so it is recorded now.
  public void endGeneration(boolean whole) {
    if (!generationEnded && message != null) {
      call.recorder().add(new JournalRecord.Generated(message, written.toString(), whole));
    }
    generationEnded = true;
  }

  /// Takes the response's tokens so far, and records those that are new.
  public void countTokens(int input, int output) {
    if (!usageRecorded || input != inputTokensRecorded || output != outputTokensRecorded) {
      call.recorder().used(id, input - inputTokensRecorded, output - outputTokensRecorded);
    }
    usageRecorded = true;
    inputTokensRecorded = input;
    outputTokensRecorded = output;
  }

  /// Says where its tokens so far can be read, should the call end first.
  public void countAtEnd(IntSupplier input, IntSupplier output) {
    lastCount = () -> countTokens(input.getAsInt(), output.getAsInt());
  }

  /// The call has ended first.
  void abandon() {
    endGeneration(false);
    lastCount.run();
    if (message != null && !message.spoken()) {
      call.conversation().update(writtenMessage(Item.Status.INCOMPLETE));
    }
  }

  /// Adds to a written message, opening it if need be.
  public void write(String text) {
    CallEvent.Part part = message;
    if (part == null) {
      part = newMessage(false);
      if (!request.outOfBand()) {
        call.conversation().appendUnwritten(writtenMessage(Item.Status.IN_PROGRESS));
      }
      call.emit(new CallEvent.MessageStarted(part, previousId(messageId)));
    }
    written.append(text);
    call.emit(new CallEvent.MessageDelta(part, text));
  }

  private CallEvent.Part newMessage(boolean spoken) {
    message = new CallEvent.Part(id, 0, messageId, spoken, request.outOfBand());
    return message;
  }

  private Item.Message writtenMessage(Item.Status status) {
    return new Item.Message(messageId, Item.Role.ASSISTANT, false, written.toString(), status);
  }

  public void callFunction(Message.ToolCall toolCall) {
    var item =
        new Item.FunctionCall(
            Ids.next("item"), toolCall.id(), toolCall.name(), toolCall.arguments());
    int index = (message == null ? 0 : 1) + functionCalls.size();
    functionCalls.add(item);
    if (request.outOfBand()) {
      call.recorder().add(new JournalRecord.Added(item, null, JournalRecord.Reach.CLIENT, null));
    } else {
      call.conversation().append(item);
    }
    var part = new CallEvent.Part(id, index, item.id(), false, request.outOfBand());
    call.emit(new CallEvent.FunctionCalled(part, item, previousId(item.id())));
  }

  /// Sends the closing events. `spoken` is how a spoken message ended.
  public void finish(
      Outcome outcome,
      @Nullable Problem problem,
      Item.@Nullable Message spoken,
      int inputTokens,
      int outputTokens) {
    call.recorder().finished(this);
    endGeneration(outcome == Outcome.COMPLETED);
    countTokens(inputTokens, outputTokens);
    if (outcome == Outcome.CANCELLED && !request.outOfBand()) {
      call.recorder().add(new JournalRecord.Cancelled(id));
    }
    var output = new ArrayList<Item>();
    if (message != null) {
      Item.Status status =
          outcome == Outcome.COMPLETED ? Item.Status.COMPLETED : Item.Status.INCOMPLETE;
      Item.Message item = spoken != null ? spoken : writtenMessage(status);
      call.conversation().update(item);
      call.emit(new CallEvent.MessageDone(message, item, previousId(messageId)));
      output.add(item);
    }
    output.addAll(functionCalls);
    call.emit(
        new CallEvent.ResponseDone(
            id, request, outcome, problem, List.copyOf(output), inputTokens, outputTokens));
  }

  private @Nullable String previousId(String itemId) {
    return call.conversation().previousId(itemId);
  }
}
