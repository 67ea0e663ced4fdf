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
final class DoubaoSimulators implements Simulators {
  /// It hears by loudness alone, and so may miss a soft start or end.
  private static final double HEARD_SHARE = 0.8;

  private final DoubaoSimulator doubao = new DoubaoSimulator().withoutRecording();
  private final Options.Doubao pipeline;
  private final OpenAiSimulators openAi;
  private final int speechMillis;
  private int violationsTaken;

  DoubaoSimulators(Options.Doubao pipeline, OpenAiSimulators openAi, Speech speech) {
    this.pipeline = pipeline;
    this.openAi = openAi;
    speechMillis = speech.millis();
    doubao
        .transcript(this::transcript)
        .reply(_ -> answer(Lines.REPLY))
        .translation(_ -> answer(Lines.REPLY))
        .speech(DoubaoSimulators::answer);
  }

  @Override
  public Map<String, String> settings() {
    var settings = new TreeMap<String, String>();
    settings.put("VOICEAGENT_DOUBAO_BASE_URL", doubao.baseUrl());
    settings.put("DOUBAO_API_KEY", DoubaoSimulator.API_KEY);
    if (pipeline == Options.Doubao.CASCADE) {
      settings.put("VOICEAGENT_ASR_PROVIDER", "doubao");
      settings.put("VOICEAGENT_TTS_PROVIDER", "doubao");
      settings.putAll(openAi.settingsOf("LLM"));
    } else {
      settings.put("VOICEAGENT_PIPELINE", "doubao-" + Options.lowerCase(pipeline));
    }
    return settings;
  }

  /// Doubao's simulator never forgets its longest.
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
      return Lines.QUESTION;
    }
    delay();
    return heard.millis() >= HEARD_SHARE * speechMillis ? Lines.QUESTION : "";
  }

  private static Answer answer(String text) {
    delay();
    return Answer.of(text, (int) Lines.spoken(text).toMillis()).withTone(1);
  }

  private static void delay() {
    try {
      Thread.sleep(Lines.PROVIDER_DELAY);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }
}
