package dev.antiphon.providers.testing.http;

import static dev.antiphon.providers.testing.http.SimulatorRequest.require;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/// The server's side of one HTTP/2 connection, with as much of the protocol as the JDK's client
/// uses. It refuses streams beyond its limit, and sends GOAWAY with its last request. It leaves
/// closing to the client.
///
/// **Threads.** One reads, and each stream's handler has its own. One lock guards all state and the
/// socket's output.
final class Http2ServerConnection {
  private static final byte[] PREFACE = "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".getBytes(US_ASCII);
  private static final byte[] NOTHING = {};

  private static final int DATA = 0;
  private static final int HEADERS = 1;
  private static final int RST_STREAM = 3;
  private static final int SETTINGS = 4;
  private static final int GOAWAY = 7;
  private static final int WINDOW_UPDATE = 8;

  private static final int END_STREAM = 1;
  private static final int ACK = 1;
  private static final int END_HEADERS = 4;

  private static final int INTERNAL_ERROR = 2;
  private static final int REFUSED_STREAM = 7;

  private static final short MAX_CONCURRENT_STREAMS = 3;
  private static final short INITIAL_WINDOW_SIZE = 4;

  private static final int MAX_FRAME = 16 << 10;
  private static final int DEFAULT_WINDOW = 65_535;
  private static final int MAX_WINDOW_WAIT_SECONDS = 60;

  private final SSLSocket socket;
  private final Transport transport;
  private final SimulatorServer.Handler handler;
  private final HeaderCodec codec = new HeaderCodec();
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition windowGrew = lock.newCondition();
  private final Map<Integer, Stream> streams = new HashMap<>();
  private final ByteArrayOutputStream unsent = new ByteArrayOutputStream();
  private int sendWindow = DEFAULT_WINDOW;
  private int firstStreamWindow = DEFAULT_WINDOW;
  private int unacknowledged;
  private int requests;

  Http2ServerConnection(SSLSocket socket, Transport transport, SimulatorServer.Handler handler) {
    this.socket = socket;
    this.transport = transport;
    this.handler = handler;
  }

  /// Ends by throwing, when the client goes.
  void serve() throws IOException {
    var settings = ByteBuffer.allocate(12);
    settings.putShort(MAX_CONCURRENT_STREAMS).putInt(transport.maxStreams());
    settings.putShort(INITIAL_WINDOW_SIZE).putInt(SimulatorRequest.MAX_BODY);
    add(SETTINGS, 0, 0, settings.array());
    add(WINDOW_UPDATE, 0, 0, integer(SimulatorRequest.MAX_BODY));
    flush();
    var in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), 2 * MAX_FRAME));
    byte[] preface = new byte[PREFACE.length];
    in.readFully(preface);
    require(Arrays.equals(preface, PREFACE), "a connection has no HTTP/2 preface");
    try {
      while (true) {
        readFrame(in);
      }
    } finally {
      lock.lock();
      try {
        streams.values().forEach(Stream::cancel);
      } finally {
        lock.unlock();
      }
    }
  }

  private void readFrame(DataInputStream in) throws IOException {
    int lengthAndType = in.readInt();
    int flags = in.readUnsignedByte();
    int id = in.readInt();
    require(lengthAndType >>> 8 <= MAX_FRAME, "a frame is too long");
    byte[] payload = new byte[lengthAndType >>> 8];
    in.readFully(payload);
    lock.lock();
    try {
      switch (lengthAndType & 0xff) {
        case HEADERS -> open(id, flags, payload);
        case DATA -> receive(id, flags, payload);
        case SETTINGS -> configure(flags, ByteBuffer.wrap(payload));
        case WINDOW_UPDATE -> widen(id, ByteBuffer.wrap(payload).getInt());
        case RST_STREAM -> {
          Stream stream = streams.remove(id);
          if (stream != null) {
            stream.cancel();
          }
        }
        default -> {}
      }
      flush();
    } finally {
      lock.unlock();
    }
  }

  private void open(int id, int flags, byte[] block) throws IOException {
    require((flags & ~END_STREAM) == END_HEADERS, "only one plain HEADERS frame is simulated");
    HeaderCodec.Head head = codec.decode(id, block); // Even a refused one changes the table.
    if (isGoingAway()) {
      return;
    }
    if (streams.size() >= transport.maxStreams()) {
      add(RST_STREAM, 0, id, integer(REFUSED_STREAM));
      return;
    }
    streams.put(id, new Stream(id, head));
    requests++;
    if (isGoingAway()) {
      add(GOAWAY, 0, 0, ByteBuffer.allocate(8).putInt(id).array());
    }
    receive(id, flags & END_STREAM, NOTHING);
  }

  private void receive(int id, int flags, byte[] bytes) throws IOException {
    require((flags & ~END_STREAM) == 0, "padding is not simulated");
    unacknowledged += bytes.length;
    if (unacknowledged > SimulatorRequest.MAX_BODY / 2) {
      add(WINDOW_UPDATE, 0, 0, integer(unacknowledged));
      unacknowledged = 0;
    }
    Stream stream = streams.get(id);
    if (stream != null) {
      stream.body.writeBytes(bytes);
      require(stream.body.size() <= SimulatorRequest.MAX_BODY, "the body is over 25 MB");
      if (flags == END_STREAM) {
        Thread.startVirtualThread(stream::run);
      }
    }
  }

  private void configure(int flags, ByteBuffer settings) {
    while (settings.hasRemaining()) {
      short name = settings.getShort();
      int value = settings.getInt();
      if (name == INITIAL_WINDOW_SIZE) {
        firstStreamWindow = value;
      }
    }
    if (flags != ACK) {
      add(SETTINGS, ACK, 0, NOTHING);
    }
  }

  private void widen(int id, int bytes) {
    Stream stream = streams.get(id);
    if (id == 0) {
      sendWindow += bytes;
    } else if (stream != null) {
      stream.window += bytes;
    }
    windowGrew.signalAll();
  }

  private boolean isGoingAway() {
    return requests == transport.maxRequests();
  }

  private void add(int type, int flags, int id, byte[] payload) {
    add(type, flags, id, payload, 0, payload.length);
  }

  private void add(int type, int flags, int id, byte[] payload, int from, int length) {
    unsent.writeBytes(
        ByteBuffer.allocate(9).putInt(length << 8 | type).put((byte) flags).putInt(id).array());
    unsent.write(payload, from, length);
  }

  private void flush() throws IOException {
    if (unsent.size() > 0) {
      unsent.writeTo(socket.getOutputStream());
      unsent.reset();
    }
  }

  private static byte[] integer(int value) {
    return ByteBuffer.allocate(4).putInt(value).array();
  }

  private final class Stream implements SimulatorResponse {
    final ByteArrayOutputStream body = new ByteArrayOutputStream();
    int window = firstStreamWindow;

    private final int id;
    private final HeaderCodec.Head head;
    private byte @Nullable [] unsentHead;
    private volatile @Nullable Thread thread;
    private volatile boolean cancelled;

    Stream(int id, HeaderCodec.Head head) {
      this.id = id;
      this.head = head;
    }

    /// Called under the lock, since an interrupt during a write would close the socket.
    void cancel() {
      cancelled = true;
      Thread running = thread;
      if (running != null) {
        running.interrupt();
      }
    }

    void run() {
      thread = Thread.currentThread();
      try {
        if (!cancelled) {
          handler.handle(
              new SimulatorRequest(head.method(), head.path(), head.headers(), body.toByteArray()),
              this);
        }
      } catch (IOException | InterruptedException _) {
        // The client is told below, if it is still there.
      } finally {
        resetIfOpen();
      }
    }

    @Override
    public void begin(int status, Map<String, String> headers) {
      unsentHead = HeaderCodec.encode(status, headers);
    }

    @Override
    public void write(byte[] bytes, boolean last) throws IOException, InterruptedException {
      lock.lock();
      try {
        if (cancelled) {
          throw new IOException("The stream was cancelled");
        }
        if (unsentHead != null) {
          add(HEADERS, END_HEADERS, id, unsentHead);
          unsentHead = null;
        }
        for (int from = 0; from < bytes.length; ) {
          int length = Math.min(bytes.length - from, awaitWindow());
          add(DATA, 0, id, bytes, from, length);
          window -= length;
          sendWindow -= length;
          from += length;
        }
        if (last) {
          add(DATA, END_STREAM, id, NOTHING);
          streams.remove(id);
        }
        flush();
      } finally {
        lock.unlock();
      }
    }

    /// Returns how much the next frame may hold.
    private int awaitWindow() throws IOException, InterruptedException {
      while (Math.min(window, sendWindow) <= 0) {
        flush();
        if (!windowGrew.await(MAX_WINDOW_WAIT_SECONDS, TimeUnit.SECONDS) || cancelled) {
          throw new IOException("The client stopped reading");
        }
      }
      return Math.min(MAX_FRAME, Math.min(window, sendWindow));
    }

    private void resetIfOpen() {
      lock.lock();
      try {
        if (!cancelled && streams.remove(id) != null) {
          add(RST_STREAM, 0, id, integer(INTERNAL_ERROR));
          flush();
        }
      } catch (IOException _) {
        // The reader finds that the connection has gone.
      } finally {
        lock.unlock();
      }
    }
  }
}
