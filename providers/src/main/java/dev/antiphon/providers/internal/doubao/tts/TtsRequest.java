package dev.antiphon.providers.internal.doubao.tts;

import dev.antiphon.media.Scope;
import dev.antiphon.providers.doubao.DoubaoException;
import dev.antiphon.providers.doubao.DoubaoException.Kind;
import dev.antiphon.providers.internal.doubao.DoubaoErrors;
import dev.antiphon.providers.internal.doubao.Service;
import dev.antiphon.providers.internal.http.HttpCall;
import dev.antiphon.providers.internal.http.SharedClient;
import dev.antiphon.providers.internal.session.SynthesisSession;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.UUID;
import java.util.concurrent.TimeoutException;

/// One POST that speaks one segment, on the caller's thread. Only audio moves its deadline.
public final class TtsRequest {
  private static final int MAX_BODY_BYTES = 64 << 20;

  private final TtsConfig config;
  private final HttpCall call = new HttpCall();
  private final DoubaoErrors errors;
  private final TtsResponseReader response;
  private long deadline;
  private boolean accepted;

  private TtsRequest(TtsConfig config, SynthesisSession.AudioOut out, long deadline) {
    this.config = config;
    this.errors = new DoubaoErrors(config.account, Service.TTS, "");
    this.response = new TtsResponseReader(config, errors, out);
    this.deadline = deadline;
  }

  /// Speaks the segment. If the service accepts it and hangs up before any audio, it is asked once
  /// more, within the same deadline.
  public static void speak(
      TtsConfig config, String segment, Scope scope, SynthesisSession.AudioOut out)
      throws InterruptedException {
    long deadline = System.nanoTime() + config.account.timeout().toNanos();
    for (int attempt = 1; ; attempt++) {
      var request = new TtsRequest(config, out, deadline);
      try {
        request.run(segment, scope);
        return;
      } catch (DoubaoException e) {
        if (e.kind() == Kind.EMPTY) {
          throw new SynthesisSession.NothingToSay();
        }
        if (attempt > 1
            || e.kind() != Kind.CONNECTION
            || !request.accepted
            || request.response.hasAudio()) {
          throw e;
        }
      }
    }
  }

  private void run(String segment, Scope parent) throws InterruptedException {
    try (Scope scope = parent.child()) {
      scope.own(this::release);
      HttpResponse.ResponseInfo head = call.send(() -> post(segment), deadline);
      errors.logId(head.headers().firstValue("X-Tt-Logid").orElse(""));
      if (head.statusCode() / 100 != 2) {
        throw errors.reported("http_" + head.statusCode(), call.readError(deadline));
      }
      accepted = true;
      readResponse();
    } catch (IOException e) {
      throw errors.transport(e);
    } catch (TimeoutException e) {
      String what = response.hasAudio() ? "stalled for " : "sent no audio within ";
      throw errors.of(Kind.TIMEOUT, what + config.account.timeout().toMillis() + " ms");
    }
  }

  /// A request id may be used only once, even if its request was never answered.
  private HttpRequest post(String segment) {
    String id = UUID.randomUUID().toString();
    errors.logId(id);
    HttpRequest.Builder request =
        SharedClient.request(config.account.uri(Service.TTS))
            .header("Content-Type", "application/json")
            .header("X-Control-Require-Usage-Tokens-Return", "text_words")
            .POST(HttpRequest.BodyPublishers.ofByteArray(config.requestBody(segment)));
    Service.TTS.headers(config.account, config.model, id).forEach(request::header);
    return request.build();
  }

  private void readResponse() throws IOException, TimeoutException, InterruptedException {
    for (long received = 0; !response.isComplete(); ) {
      byte[] bytes = call.read(deadline);
      if (bytes == null) {
        response.end();
        return;
      }
      received += bytes.length;
      if (received > MAX_BODY_BYTES) {
        throw errors.of(Kind.PROTOCOL, "sent more than 64 MiB");
      }
      if (response.push(bytes)) {
        deadline = System.nanoTime() + config.account.timeout().toNanos();
      }
    }
  }

  /// Any thread may call it. A complete response leaves its connection for the next request.
  private void release() {
    if (response.isComplete()) {
      call.closeSoon();
    } else {
      call.close();
    }
  }
}
