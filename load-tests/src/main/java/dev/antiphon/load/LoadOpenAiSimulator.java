package dev.antiphon.load;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/// OpenAI-compatible ASR, LLM and TTS, cheap enough to share a core with the driver. Each answers
/// after 100 ms. A connection has a virtual thread, and is kept alive.
final class LoadOpenAiSimulator implements LoadSimulators {
  private static final Duration TOKEN_INTERVAL = Duration.ofMillis(10);
  private static final int BACKLOG = 4096;

  /// Far less than a sentence, so that writes block if the server stops reading.
  private static final int SEND_BUFFER = 16 << 10;

  private final ServerSocket listener;
  private final OpenAiAnswers answers;
  private final int speechMillis;
  private final Set<Socket> connections = ConcurrentHashMap.newKeySet();
  private final Map<Socket, Long> writingSince = new ConcurrentHashMap<>();
  private final AtomicLong longestWrite = new AtomicLong();
  private final BlockingQueue<String> refusals = new ArrayBlockingQueue<>(100);

  /// @param port 0 for any free one
  LoadOpenAiSimulator(int port, SpeechClip speech) throws IOException {
    answers = new OpenAiAnswers(speech.samples);
    speechMillis = speech.millis();
    try {
      listener = new ServerSocket(port, BACKLOG, InetAddress.ofLiteral("127.0.0.1"));
    } catch (BindException e) {
      throw new IOException("the simulators cannot have port " + port + ": " + e.getMessage(), e);
    }
    Thread.startVirtualThread(this::accept);
  }

  String baseUrl() {
    return "http://127.0.0.1:" + listener.getLocalPort() + "/v1";
  }

  @Override
  public Map<String, String> settings() {
    var settings = new TreeMap<String, String>();
    List.of("ASR", "LLM", "TTS").forEach(stage -> settings.putAll(settingsOf(stage)));
    return settings;
  }

  Map<String, String> settingsOf(String stage) {
    var settings = new TreeMap<String, String>();
    settings.put("VOICEAGENT_" + stage + "_BASE_URL", baseUrl());
    settings.put("VOICEAGENT_" + stage + "_MODEL", "simulated");
    if (stage.equals("TTS")) {
      settings.put("VOICEAGENT_TTS_FORMAT", "pcm");
    }
    return settings;
  }

  @Override
  public Duration takeLongestWrite() {
    long now = System.nanoTime();
    return Duration.ofNanos(
        writingSince.values().stream()
            .mapToLong(since -> now - since)
            .reduce(longestWrite.getAndSet(0), Math::max));
  }

  @Override
  public List<String> takeRefusals() {
    var taken = new ArrayList<String>();
    refusals.drainTo(taken);
    return taken;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket connection : connections) {
      connection.close();
    }
  }

  private void accept() {
    try {
      while (true) {
        Socket connection = listener.accept();
        connections.add(connection);
        Thread.startVirtualThread(() -> serve(connection));
      }
    } catch (IOException e) {
      refusals.offer("they stopped accepting connections: " + e.getMessage());
    }
  }

  private void serve(Socket connection) {
    try (connection) {
      connection.setTcpNoDelay(true);
      connection.setSendBufferSize(SEND_BUFFER);
      var in = new BufferedInputStream(connection.getInputStream());
      try {
        while (true) {
          answer(new SimulatorRequest(in), connection);
        }
      } catch (ProtocolException e) {
        String why = String.valueOf(e.getMessage());
        refusals.offer(why);
        write(OpenAiAnswers.refusal(why), Duration.ZERO, connection);
      }
    } catch (IOException | InterruptedException _) {
      // A server may drop a connection at any time, as it does at a barge-in.
    } finally {
      connections.remove(connection);
    }
  }

  private void answer(SimulatorRequest request, Socket connection)
      throws IOException, InterruptedException {
    Duration interval = Duration.ZERO;
    List<byte[]> pieces =
        switch (request.route) {
          case "POST /v1/audio/transcriptions" -> {
            OpenAiRequests.checkTranscription(request, speechMillis);
            yield answers.transcript;
          }
          case "POST /v1/chat/completions" -> {
            interval = TOKEN_INTERVAL;
            yield OpenAiRequests.checkChat(request) ? answers.chatWithUsage : answers.chat;
          }
          case "POST /v1/audio/speech" -> answers.speech(OpenAiRequests.checkSpeech(request));
          case "GET /v1/models" -> answers.models;
          default -> throw new ProtocolException("a request has an unknown route");
        };
    Thread.sleep(SimulatedDialogue.PROVIDER_DELAY);
    write(pieces, interval, connection);
  }

  private void write(List<byte[]> pieces, Duration interval, Socket connection)
      throws IOException, InterruptedException {
    for (int i = 0; i < pieces.size(); i++) {
      if (i > 0 && interval.isPositive()) {
        Thread.sleep(interval);
      }
      long start = System.nanoTime();
      writingSince.put(connection, start);
      try {
        connection.getOutputStream().write(pieces.get(i));
      } finally {
        writingSince.remove(connection);
        longestWrite.accumulateAndGet(System.nanoTime() - start, Math::max);
      }
    }
  }
}
