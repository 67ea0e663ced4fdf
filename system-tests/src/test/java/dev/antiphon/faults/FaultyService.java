package dev.antiphon.faults;

import dev.antiphon.media.internal.codec.Pcm;
import dev.antiphon.providers.testing.ChatStream;
import dev.antiphon.providers.testing.OpenAiSimulator;
import dev.antiphon.providers.testing.RawResponse;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/// A simulated provider of all three stages, with one fault in one of them. Each sentence is spoken
/// as a tone whose pitch tells what it says and who had a part in it.
final class FaultyService implements AutoCloseable {
  enum Stage {
    ASR,
    LLM,
    TTS
  }

  enum Fault {
    STATUS_429,
    STATUS_500,
    RESET,
    HANG,
    EMPTY,
    CUT,
    ENDLESS
  }

  /// What a caller can hear. A capital letter marks an answer that a fallback had a part in.
  static final List<String> SOUNDS = List.of("a", "b", "A", "B", "filler", "apology", "noise");

  private static final int SENTENCE_MILLIS = 400;

  private final OpenAiSimulator simulator = new OpenAiSimulator();
  private final boolean isFallback;
  private final AtomicInteger faultsLeft = new AtomicInteger();
  private volatile Stage stage;
  private volatile Fault fault;

  FaultyService(boolean isFallback) {
    this.isFallback = isFallback;
    simulator
        .onRaw(OpenAiSimulator.TRANSCRIPTION, (_, out) -> transcribe(out))
        .onChat(this::answer)
        .onRaw(OpenAiSimulator.SPEECH, this::speak);
  }

  static int hertz(String sound) {
    return 400 + 300 * SOUNDS.indexOf(sound);
  }

  String baseUrl() {
    return simulator.baseUrl();
  }

  int sentencesAsked() {
    return simulator.requests(OpenAiSimulator.SPEECH).size();
  }

  void fail(Stage where, Fault how, int times) {
    stage = where;
    fault = how;
    faultsLeft.set(times);
  }

  /// Plays the faults that every stage has alike. Returns any other that is due, or else null.
  private Fault faultOf(Stage asked) throws Exception {
    if (asked != stage || faultsLeft.getAndDecrement() <= 0) {
      return null;
    }
    return switch (fault) {
      case STATUS_429 -> throw new OpenAiSimulator.Refusal(429, "rate_limit", "Slow down");
      case STATUS_500 -> throw new OpenAiSimulator.Refusal(500, "server_error", "It broke");
      case RESET -> throw new IOException("Reset by the script");
      case HANG -> OpenAiSimulator.stall();
      default -> fault;
    };
  }

  private void transcribe(RawResponse out) throws Exception {
    Fault due = faultOf(Stage.ASR);
    out.begin(200, "application/json").write("{\"text\":\"");
    switch (due) {
      case CUT -> out.write("What").drop();
      case ENDLESS -> out.repeatUntilDropped("and ");
      case EMPTY -> out.write("\"}");
      case null, default -> out.write(isFallback ? "What TIME is it?\"}" : "What time is it?\"}");
    }
  }

  private void answer(OpenAiSimulator.Request request, ChatStream out) throws Exception {
    Fault due = faultOf(Stage.LLM);
    if (due == Fault.EMPTY) {
      return;
    }
    boolean marked = isFallback || request.lastText().contains("TIME");
    out.say(marked ? "It is NOON. " : "It is noon. ", "Good");
    if (due == Fault.CUT) {
      throw new IOException("Cut by the script");
    }
    out.say(marked ? " DAY." : " day.");
    while (due == Fault.ENDLESS) {
      out.say(" And so it goes on and on, as it has since the day began.");
      Thread.sleep(20);
    }
  }

  private void speak(OpenAiSimulator.Request request, RawResponse out) throws Exception {
    Fault due = faultOf(Stage.TTS);
    out.begin(200, "audio/pcm");
    String sound = soundOf(request.body().path("input").asText());
    switch (due) {
      case EMPTY -> {}
      case CUT -> {
        out.write(tone(sound, SENTENCE_MILLIS / 2));
        Thread.sleep(100);
        out.drop();
      }
      case ENDLESS -> {
        out.write(tone(sound, SENTENCE_MILLIS));
        while (true) {
          out.write(tone("noise", SENTENCE_MILLIS));
          Thread.sleep(20);
        }
      }
      case null, default -> out.write(tone(sound, SENTENCE_MILLIS));
    }
  }

  private String soundOf(String text) {
    return switch (text) {
      case "It is noon." -> isFallback ? "A" : "a";
      case "Good day." -> isFallback ? "B" : "b";
      case "It is NOON." -> "A";
      case "Good DAY." -> "B";
      case "One moment." -> "filler";
      default -> text.startsWith("Sorry") ? "apology" : "noise";
    };
  }

  private static byte[] tone(String sound, int millis) {
    var samples = new short[OpenAiSimulator.SPEECH_RATE / 1000 * millis];
    for (int i = 0; i < samples.length; i++) {
      samples[i] =
          (short) (8000 * Math.sin(2 * Math.PI * hertz(sound) * i / OpenAiSimulator.SPEECH_RATE));
    }
    return Pcm.toBytes(samples, 0, samples.length);
  }

  @Override
  public void close() {
    simulator.close();
  }
}
