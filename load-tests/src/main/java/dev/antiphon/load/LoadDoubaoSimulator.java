package dev.antiphon.load;

import dev.antiphon.providers.testing.doubao.Answer;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.Heard;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/// The simulator that the Doubao adapters are tested against, scripted with the workload. The
/// cascade's LLM is still the OpenAI-compatible one.
final class LoadDoubaoSimulator implements LoadSimulators {
  /// The simulator finds speech by loudness alone, and so may miss a soft start or end.
  private static final double HEARD_SHARE = 0.8;

  private final DoubaoSimulator doubao = new DoubaoSimulator().withoutRecording();
  private final LoadOptions.Doubao pipeline;
  private final LoadOpenAiSimulator openAi;
  private final int speechMillis;
  private int violationsTaken;

  LoadDoubaoSimulator(LoadOptions.Doubao pipeline, LoadOpenAiSimulator openAi, SpeechClip speech) {
    this.pipeline = pipeline;
    this.openAi = openAi;
    speechMillis = speech.millis();
    doubao
        .transcript(this::transcript)
        .reply(_ -> answer(SimulatedDialogue.REPLY))
        .translation(_ -> answer(SimulatedDialogue.REPLY))
        .speech(LoadDoubaoSimulator::answer);
  }

  @Override
  public Map<String, String> settings() {
    var settings = new TreeMap<String, String>();
    settings.put("VOICEAGENT_DOUBAO_BASE_URL", doubao.baseUrl());
    settings.put("DOUBAO_API_KEY", DoubaoSimulator.API_KEY);
    if (pipeline == LoadOptions.Doubao.CASCADE) {
      settings.put("VOICEAGENT_ASR_PROVIDER", "doubao");
      settings.put("VOICEAGENT_TTS_PROVIDER", "doubao");
      settings.putAll(openAi.settingsOf("LLM"));
    } else {
      settings.put("VOICEAGENT_PIPELINE", "doubao-" + LoadOptions.lowerCase(pipeline));
    }
    return settings;
  }

  /// Doubao's figure is never reset: it covers the whole run.
  @Override
  public Duration takeLongestWrite() {
    return Collections.max(List.of(doubao.longestBlockedSend(), openAi.takeLongestWrite()));
  }

  @Override
  public List<String> takeRefusals() {
    List<String> all = doubao.violations();
    List<String> fresh = all.subList(violationsTaken, all.size());
    violationsTaken = all.size();
    return Stream.concat(fresh.stream(), openAi.takeRefusals().stream()).toList();
  }

  @Override
  public void close() throws IOException {
    doubao.close();
    openAi.close();
  }

  /// An utterance that has lost some of its speech has no words, so its turn gets no reply.
  private String transcript(Heard heard) {
    if (!heard.isComplete()) {
      return SimulatedDialogue.QUESTION;
    }
    delay();
    return heard.millis() >= HEARD_SHARE * speechMillis ? SimulatedDialogue.QUESTION : "";
  }

  private static Answer answer(String text) {
    delay();
    return Answer.of(text, (int) SimulatedDialogue.spoken(text).toMillis()).withTone(1);
  }

  private static void delay() {
    try {
      Thread.sleep(SimulatedDialogue.PROVIDER_DELAY);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
