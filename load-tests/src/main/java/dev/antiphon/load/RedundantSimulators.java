package dev.antiphon.load;

import dev.antiphon.providers.testing.Ports;
import dev.antiphon.providers.testing.http.Transport;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/// A first provider and a fallback for each stage, each on its own port.
final class RedundantSimulators implements LoadSimulators {
  record Stage(String name, LoadOpenAiSimulator first, LoadOpenAiSimulator fallback) {}

  final List<Stage> stages = new ArrayList<>();

  RedundantSimulators(Transport transport, SpeechClip speech) throws IOException {
    for (String name : LoadOpenAiSimulator.STAGES) {
      stages.add(
          new Stage(
              name,
              new LoadOpenAiSimulator(Ports.freePort(), transport, speech),
              new LoadOpenAiSimulator(0, transport, speech)));
    }
  }

  @Override
  public Map<String, String> settings() {
    var settings = new TreeMap<String, String>();
    for (Stage stage : stages) {
      settings.putAll(stage.first.settingsOf(stage.name));
      settings.putAll(stage.fallback.settingsOf(stage.name + "_FALLBACK"));
    }
    return settings;
  }

  @Override
  public Duration takeLongestWrite() {
    return all().map(LoadSimulators::takeLongestWrite).max(Comparator.naturalOrder()).orElseThrow();
  }

  @Override
  public List<String> takeRefusals() {
    return all().flatMap(simulator -> simulator.takeRefusals().stream()).toList();
  }

  @Override
  public void close() throws IOException {
    for (LoadSimulators simulator : all().toList()) {
      simulator.close();
    }
  }

  private Stream<LoadSimulators> all() {
    return stages.stream().flatMap(stage -> Stream.of(stage.first, stage.fallback));
  }
}
