package dev.antiphon.soak;

import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.Fault;
import dev.antiphon.providers.testing.doubao.Service;
import dev.antiphon.providers.testing.doubao.Session;
import java.io.IOException;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/// Simulated providers that often fail: a recogniser over WebSocket, and a model and a voice over
/// HTTP.
final class FaultyProviders implements AutoCloseable {
  private static final int TIMEOUT_MILLIS = 1500;

  /// Of so many requests to the model or the voice, one is refused, one stalls and one is cut.
  private static final int CYCLE = 12;

  private final OpenAiSimulator http = new OpenAiSimulator();
  private final DoubaoSimulator doubao = new DoubaoSimulator().anyPace().withoutRecording();
  private final Random random = new Random(1);
  private final AtomicInteger chats = new AtomicInteger();
  private final AtomicInteger sentences = new AtomicInteger();
  private final AtomicInteger sessions = new AtomicInteger();

  FaultyProviders() {
    short[] tone = OpenAiSimulator.tone(750);
    byte[] half = Pcm.toBytes(tone, 0, tone.length);
    doubao.transcript(_ -> "Stop, what time is it?").always(Service.ASR, this::strike);
    http.onChat(
        (_, out) -> {
          int turn = begin(chats);
          out.say("It is noon. ");
          midway(turn);
          out.say("That is the middle of the day.");
        });
    http.onRaw(
        OpenAiSimulator.SPEECH,
        (_, out) -> {
          int turn = begin(sentences);
          out.begin(200, "audio/pcm").write(half);
          midway(turn);
          out.write(half);
        });
  }

  private static int begin(AtomicInteger requests) {
    int turn = requests.incrementAndGet() % CYCLE;
    if (turn == 2) {
      throw new OpenAiSimulator.Refusal(400, "simulated", "A simulated refusal");
    }
    return turn;
  }

  private static void midway(int turn) throws IOException, InterruptedException {
    if (turn == 6) {
      Thread.sleep(2 * TIMEOUT_MILLIS);
    } else if (turn == 10) {
      throw new IOException("A simulated cut");
    }
  }

  private void strike(Session session) {
    int turn = sessions.incrementAndGet() % CYCLE;
    if (turn == 3) {
      Fault.afterHearing(random.nextInt(800), Session::kill).applyTo(session);
    } else if (turn == 9) {
      Fault.holdStart().applyTo(session);
    }
  }

  Map<String, String> settings() {
    String timeout = String.valueOf(TIMEOUT_MILLIS);
    return Map.ofEntries(
        Map.entry("VOICEAGENT_ASR_PROVIDER", "doubao"),
        Map.entry("VOICEAGENT_DOUBAO_BASE_URL", doubao.baseUrl()),
        Map.entry("DOUBAO_API_KEY", DoubaoSimulator.API_KEY),
        Map.entry("VOICEAGENT_LLM_BASE_URL", http.baseUrl()),
        Map.entry("VOICEAGENT_TTS_BASE_URL", http.baseUrl()),
        Map.entry("VOICEAGENT_LLM_MODEL", "simulated"),
        Map.entry("VOICEAGENT_TTS_MODEL", "simulated"),
        Map.entry("VOICEAGENT_TTS_FORMAT", "pcm"),
        Map.entry("VOICEAGENT_TTS_SAMPLE_RATE", "24000"),
        Map.entry("VOICEAGENT_ASR_TIMEOUT_MS", timeout),
        Map.entry("VOICEAGENT_LLM_TIMEOUT_MS", timeout),
        Map.entry("VOICEAGENT_TTS_TIMEOUT_MS", timeout));
  }

  int openRecognizerSockets() {
    return doubao.openSockets();
  }

  @Override
  public void close() {
    http.close();
    doubao.close();
  }
}
