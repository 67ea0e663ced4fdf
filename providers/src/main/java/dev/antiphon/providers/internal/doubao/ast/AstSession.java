package dev.antiphon.providers.internal.doubao.ast;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.UnsafeByteOperations;
import dev.antiphon.media.Usage;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.BadMessageException;
import dev.antiphon.providers.internal.doubao.DoubaoSession;
import dev.antiphon.providers.internal.doubao.Service;
import dev.antiphon.providers.internal.doubao.ast.proto.Billing;
import dev.antiphon.providers.internal.doubao.ast.proto.Event;
import dev.antiphon.providers.internal.doubao.ast.proto.TranslateResponse;
import dev.antiphon.providers.internal.transform.EventLoop;
import java.io.IOException;
import java.util.UUID;

/// One translation. Its events are those of the three tracks, and any of no known kind.
final class AstSession extends DoubaoSession<TranslateResponse> {
  private static final int SUCCESS = 20_000_000;

  /// Outside Chinese and English, a last sentence with less than 500 ms of silence after it is
  /// lost. So five packets of 100 ms end the upload.
  private static final int CLOSING_PACKETS = 5;

  private static final byte[] CLOSING_SILENCE = new byte[3_200];

  private final String id = UUID.randomUUID().toString();
  private final AstConfig config;

  AstSession(AstConfig config, EventLoop loop, Listener<TranslateResponse> listener) {
    super(config.account, Service.AST, loop, listener);
    this.config = config;
    if (config.pushToTalk) { // A turn has only one try, so it is never held back.
      connect(config.model);
    } else {
      connectWithinQuota(config.model);
    }
    socket.send(AstRequests.start(id, "antiphon", config));
    setDeadline(config.account.timeout(), "did not start a session");
  }

  void send(byte[] pcm) {
    socket.send(AstRequests.audio(id, pcm));
  }

  @Override
  public void finish() {
    for (int i = 0; i < CLOSING_PACKETS; i++) {
      send(CLOSING_SILENCE);
    }
    super.finish();
    setDeadline(config.finalWait, "did not finish");
  }

  /// There is no message to cancel a session, so this also abandons one.
  @Override
  public void close() {
    if (!events.scope().isCancelled()) {
      socket.setFinalMessage(null); // FinishSession would have a withdrawn turn translated.
    }
    super.close();
  }

  static TranslateResponse decode(byte[] message) {
    CodedInputStream in = UnsafeByteOperations.unsafeWrap(message).newCodedInput();
    in.enableAliasing(true); // Nobody changes the message, so its audio need not be copied here.
    try {
      return TranslateResponse.parseFrom(in);
    } catch (IOException e) {
      throw new BadMessageException("a damaged protobuf message of " + message.length + " bytes");
    }
  }

  @Override
  protected void readBinary(byte[] message) {
    TranslateResponse response = decode(message);
    int status = response.getMeta().getStatusCode();
    if (status != 0 && status != SUCCESS) { // Any event can carry a failing status.
      throw failure(Integer.toString(status), response);
    }
    switch (response.getEvent()) {
      case SESSION_STARTED -> {
        if (isStarting()) {
          setFinishMessage(
              AstRequests.finish(id),
              answer -> decode(answer).getEvent() == Event.SESSION_FINISHED);
          started();
        }
      }
      case SESSION_FINISHED -> {
        if (!isFinishing()) {
          throw errors.of(Kind.CONNECTION, "ended the session before the audio");
        }
        finished();
      }
      case SESSION_CANCELED, SESSION_FAILED -> throw failure("", response);
      case USAGE -> report(response.getMeta().getBilling());
      default -> deliver(response);
    }
  }

  private DoubaoException failure(String code, TranslateResponse response) {
    String report = response.getMeta().getMessage();
    return errors.reported(code, report.isEmpty() ? "event " + response.getEventValue() : report);
  }

  private void report(Billing billing) {
    reportTokens(billing, Usage.Modality.AUDIO, "_audio_tokens");
    reportTokens(billing, Usage.Modality.TEXT, "_text_tokens");
    if (billing.getItemsCount() == 0) {
      config.reportUsage(
          Usage.Modality.AUDIO, Usage.Unit.MILLISECOND, billing.getDurationMillis(), 0, 0);
    }
  }

  private void reportTokens(Billing billing, Usage.Modality modality, String suffix) {
    long input = quantity(billing, "input" + suffix);
    config.reportUsage(modality, Usage.Unit.TOKEN, input, 0, quantity(billing, "output" + suffix));
  }

  private static long quantity(Billing billing, String unit) {
    return Math.round(
        billing.getItemsList().stream()
            .filter(item -> item.getUnit().equals(unit))
            .mapToDouble(Billing.Item::getQuantity)
            .sum());
  }
}
