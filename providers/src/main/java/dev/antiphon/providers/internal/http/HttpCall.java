package dev.antiphon.providers.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.format.DateTimeFormatter.RFC_1123_DATE_TIME;
import static java.util.Objects.requireNonNull;

import dev.antiphon.media.internal.ring.Signal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// One request, whose response is pulled by the thread that wants it. Deadlines are in
/// [System#nanoTime].
///
/// **Threads.** One thread sends and reads; any thread may [#close].
///
/// **When full.** Only so many buffers are asked for ahead of the reader, so the server is held
/// back.
public final class HttpCall implements AutoCloseable {
  private static final int BUFFERS_AHEAD = 8;

  /// A stream's whole window, which the JDK would hold anyway. But it discards what it holds if the
  /// server closes the connection, as nginx does straight after the last response.
  private static final int HTTP2_FRAMES_AHEAD = 1024;

  private static final int MAX_ERROR_BYTES = 16 << 10;

  private sealed interface Event {}

  private record Head(HttpResponse.ResponseInfo info) implements Event {}

  private record Data(List<ByteBuffer> buffers) implements Event {}

  private record End(@Nullable Throwable failure) implements Event {}

  private final Queue<Event> events = new ConcurrentLinkedQueue<>();
  private final Signal arrived = new Signal();
  private final Function<HttpRequest, CompletableFuture<Lease>> connections;
  private volatile @Nullable Lease lease;
  private volatile @Nullable Future<?> pending;
  private volatile Flow.@Nullable Subscription body;
  private volatile boolean complete;
  private volatile boolean closed;
  private boolean readToEnd;
  private byte[] rest = {};

  public HttpCall() {
    this(SharedClient::lease);
  }

  HttpCall(Function<HttpRequest, CompletableFuture<Lease>> connections) {
    this.connections = connections;
  }

  /// Sends the request and waits for the response's head.
  ///
  /// A pooled connection may have died unnoticed, and the client does not repeat a POST by itself.
  /// So a request that may have met such a connection is sent once more, and must be safe to
  /// repeat. It is made anew each time.
  public HttpResponse.ResponseInfo send(Supplier<HttpRequest> request, long deadline)
      throws IOException, TimeoutException, InterruptedException {
    return send(request, true, deadline);
  }

  /// Like [#send], for a request that the server must not get twice.
  public HttpResponse.ResponseInfo sendOnce(HttpRequest request, long deadline)
      throws IOException, TimeoutException, InterruptedException {
    return send(() -> request, false, deadline);
  }

  private HttpResponse.ResponseInfo send(
      Supplier<HttpRequest> requests, boolean mayRepeat, long deadline)
      throws IOException, TimeoutException, InterruptedException {
    while (true) {
      HttpRequest request = requests.get();
      Lease place = awaitLease(request, deadline);
      try {
        start(request, place);
        if (next(deadline) instanceof Head(var info)) {
          return info;
        }
        throw new ProtocolException("The response has no head");
      } catch (IOException e) {
        Lease.Loss loss = place.fail(e);
        if (loss == Lease.Loss.STALE && mayRepeat) {
          mayRepeat = false;
        } else if (loss != Lease.Loss.UNSENT) {
          throw e;
        }
      }
    }
  }

  private Lease awaitLease(HttpRequest request, long deadline)
      throws IOException, TimeoutException, InterruptedException {
    CompletableFuture<Lease> wanted = connections.apply(request);
    pending = wanted;
    if (closed) {
      wanted.cancel(false);
    }
    try {
      return wanted.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
    } catch (CancellationException _) {
      throw cancelled();
    } catch (ExecutionException e) {
      throw asIoException(requireNonNull(e.getCause()));
    } catch (TimeoutException | InterruptedException e) {
      if (!wanted.cancel(false) && wanted.state() == Future.State.SUCCESS) {
        wanted.resultNow().release(false);
      }
      throw e;
    }
  }

  /// The next bytes of the body, which the caller may keep, or null at its end.
  public byte @Nullable [] read(long deadline)
      throws IOException, TimeoutException, InterruptedException {
    return read(deadline, 1);
  }

  /// The same, in whole units of so many bytes, and perhaps none. The rest waits for the next read.
  public byte @Nullable [] read(long deadline, int unit)
      throws IOException, TimeoutException, InterruptedException {
    Event event;
    try {
      event = next(deadline);
    } catch (IOException e) {
      requireNonNull(lease).fail(e);
      throw e;
    }
    if (!(event instanceof Data(var buffers))) {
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

  /// Cancels a response that is not complete, and interrupts the reader's wait. In HTTP/1.1 that
  /// drops the connection.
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
      Lease place = lease;
      if (place != null) {
        place.release(false);
      }
      post(new End(null));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Its failure becomes an event.
  private void start(HttpRequest request, Lease place) throws InterruptedException {
    lease = place;
    if (closed) {
      place.release(false);
      throw cancelled();
    }
    var receiver = new Receiver(place);
    CompletableFuture<HttpResponse<Void>> response = place.client().sendAsync(request, receiver);
    pending = response;
    response.whenComplete(
        (answer, failure) -> {
          if (failure != null) {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : null;
            receiver.onError(cause == null ? failure : cause);
          } else if (answer.statusCode() == 407) { // For a tunnel, the handler is never called.
            post(new End(Proxies.refusal()));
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
      throw cancelled();
    }
    if (event == null) {
      throw new TimeoutException();
    }
    if (event instanceof End(Throwable failure) && failure != null) {
      throw asIoException(failure);
    }
    return event;
  }

  private static IOException asIoException(Throwable failure) {
    return failure instanceof IOException io ? io : new IOException(failure);
  }

  private static InterruptedException cancelled() {
    return new InterruptedException("The request was cancelled");
  }

  /// Runs on the client's threads, and only queues.
  private final class Receiver
      implements HttpResponse.BodyHandler<Void>, Flow.Subscriber<List<ByteBuffer>> {
    private final Lease place;
    private volatile int ahead;
    private volatile boolean ended;

    Receiver(Lease place) {
      this.place = place;
    }

    @Override
    public HttpResponse.BodySubscriber<Void> apply(HttpResponse.ResponseInfo info) {
      ahead = info.version() == HttpClient.Version.HTTP_2 ? HTTP2_FRAMES_AHEAD : BUFFERS_AHEAD;
      place.answered();
      post(new Head(info));
      return HttpResponse.BodySubscribers.fromSubscriber(this);
    }

    @Override
    public void onSubscribe(Flow.Subscription subscription) {
      body = subscription;
      if (closed) {
        subscription.cancel();
      } else {
        subscription.request(ahead);
      }
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
      post(new Data(buffers));
    }

    @Override
    public void onError(Throwable failure) {
      if (!ended) { // A client that closes after its last response may still fail that one.
        post(new End(failure));
      }
    }

    @Override
    public void onComplete() {
      ended = true;
      complete = true;
      place.release(true);
      post(new End(null));
    }
  }
}
