package dev.antiphon.providers.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;
import static java.util.Objects.requireNonNull;

import dev.antiphon.media.internal.ring.Signal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/// One request, whose response is pulled by the thread that wants it. Deadlines are in
/// [System#nanoTime].
///
/// **Threads.** One thread sends and reads; any thread may [#close].
///
/// **When full.** Only a few buffers are asked for ahead of the reader, so TCP pushes back.
public final class HttpCall implements AutoCloseable {
  private static final int BUFFERS_AHEAD = 8;
  private static final int ATTEMPTS = 3;
  private static final int MAX_ERROR_BYTES = 16 << 10;

  private sealed interface Event {}

  private record Head(HttpResponse.ResponseInfo info) implements Event {}

  private record Data(List<ByteBuffer> buffers) implements Event {}

  private record End(@Nullable Throwable failure) implements Event {}

  private final Queue<Event> events = new ConcurrentLinkedQueue<>();
  private final Signal arrived = new Signal();
  private volatile @Nullable Future<?> pending;
  private volatile Flow.@Nullable Subscription body;
  private volatile boolean complete;
  private volatile boolean closed;
  private boolean readToEnd;
  private byte[] rest = {};

  /// Sends the request and waits for the response's head.
  ///
  /// A pooled connection may have died unnoticed, and the client does not repeat a POST by itself.
  /// So a request whose connection ends before any answer is sent again, and must be safe to
  /// repeat. It is made anew for each attempt.
  public HttpResponse.ResponseInfo send(Supplier<HttpRequest> request, long deadline)
      throws IOException, TimeoutException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        return sendOnce(request.get(), deadline);
      } catch (ConnectException | SSLHandshakeException | ProtocolException e) {
        throw e;
      } catch (IOException e) {
        if (attempt == ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /// Like [#send], for a request that is never repeated.
  public HttpResponse.ResponseInfo sendOnce(HttpRequest request, long deadline)
      throws IOException, TimeoutException, InterruptedException {
    start(request);
    if (next(deadline) instanceof Head(var info)) {
      return info;
    }
    throw new ProtocolException("The response has no head");
  }

  /// The next bytes of the body, which the caller may keep, or null at its end.
  public byte @Nullable [] read(long deadline)
      throws IOException, TimeoutException, InterruptedException {
    return read(deadline, 1);
  }

  /// The same, in whole units of so many bytes, and perhaps none. The rest waits for the next read.
  public byte @Nullable [] read(long deadline, int unit)
      throws IOException, TimeoutException, InterruptedException {
    if (!(next(deadline) instanceof Data(var buffers))) {
      readToEnd = true;
      return null;
    }
    int size = rest.length;
    for (ByteBuffer buffer : buffers) {
      size += buffer.remaining();
    }
    var whole = ByteBuffer.allocate(size - size % unit);
    var left = ByteBuffer.allocate(size % unit);
    fill(whole, left, ByteBuffer.wrap(rest));
    buffers.forEach(buffer -> fill(whole, left, buffer));
    rest = left.array();
    requireNonNull(body).request(1);
    return whole.array();
  }

  /// The start of a body that explains a failure, or empty if it breaks off: a fragment may hold
  /// half a key, which could not be redacted.
  public String readError(long deadline) throws InterruptedException {
    var text = new ByteArrayOutputStream();
    try {
      for (byte[] bytes; text.size() < MAX_ERROR_BYTES && (bytes = read(deadline)) != null; ) {
        text.writeBytes(bytes);
      }
    } catch (IOException | TimeoutException _) {
      return "";
    }
    return text.toString(UTF_8);
  }

  /// The wait that a response asks for, in seconds or as a date; zero if it asks for none.
  public static Duration retryAfter(HttpHeaders headers) {
    String value = headers.firstValue("Retry-After").orElse("");
    if (value.matches("\\d{1,9}")) {
      return Duration.ofSeconds(Long.parseLong(value));
    }
    try {
      Duration wait =
          Duration.between(Instant.now(), RFC_1123_DATE_TIME.parse(value, Instant::from));
      return wait.isPositive() ? wait : Duration.ZERO;
    } catch (DateTimeParseException _) {
      return Duration.ZERO;
    }
  }

  private static void fill(ByteBuffer first, ByteBuffer second, ByteBuffer source) {
    int fits = Math.min(first.remaining(), source.remaining());
    first.put(source.slice(source.position(), fits));
    second.put(source.position(source.position() + fits));
  }

  /// Makes ready to send another request, and says whether it could. That needs a response that was
  /// read to its end.
  public boolean reset() {
    if (!readToEnd) {
      return false;
    }
    readToEnd = false;
    body = null;
    pending = null;
    rest = new byte[0];
    complete = false;
    return !closed;
  }

  /// Gives a body whose content has all been read a second to end, without waiting for it, so that
  /// its connection can be used again.
  public void closeSoon() {
    if (!complete) {
      CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS, Runnable::run).execute(this::close);
    }
  }

  /// Drops the connection, unless the response was complete, and interrupts the reader's wait.
  @Override
  public void close() {
    closed = true;
    if (!complete) {
      Flow.Subscription subscription = body;
      Future<?> response = pending;
      if (subscription != null) {
        subscription.cancel();
      } else if (response != null) {
        response.cancel(true);
      }
      post(new End(null));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Its failure becomes an event.
  private void start(HttpRequest request) {
    CompletableFuture<HttpResponse<Void>> response =
        SharedClient.get()
            .sendAsync(
                request,
                info -> {
                  post(new Head(info));
                  return HttpResponse.BodySubscribers.fromSubscriber(new Receiver());
                });
    pending = response;
    response.whenComplete(
        (answer, failure) -> {
          if (failure != null) {
            post(new End(failure instanceof CompletionException ? failure.getCause() : failure));
          } else if (answer.statusCode() == 407) { // For a tunnel, the handler is never called.
            post(new End(new ProtocolException("the proxy wants a valid user and password")));
          }
        });
    if (closed) {
      close();
    }
  }

  private void post(Event event) {
    events.add(event);
    arrived.wake();
  }

  private Event next(long deadline) throws IOException, TimeoutException, InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    Event event = null;
    while (deadline - System.nanoTime() > 0 && (event = events.poll()) == null) {
      arrived.awaitUntil(deadline);
    }
    if (closed) {
      throw new InterruptedException("The request was cancelled");
    }
    if (event == null) {
      throw new TimeoutException();
    }
    if (event instanceof End(Throwable failure) && failure != null) {
      throw failure instanceof IOException io ? io : new IOException(failure);
    }
    return event;
  }

  /// Runs on the client's threads, and only queues.
  private final class Receiver implements Flow.Subscriber<List<ByteBuffer>> {
    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      body = subscription;
      if (closed) {
        subscription.cancel();
      } else {
        subscription.request(BUFFERS_AHEAD);
      }
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
      post(new Data(buffers));
    }

    @Override
    public void onError(Throwable failure) {
      post(new End(failure));
    }

    @Override
    public void onComplete() {
      complete = true;
      post(new End(null));
    }
  }
}
