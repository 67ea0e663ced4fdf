package dev.antiphon.providers.internal.transform;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.testing.Background;
import dev.antiphon.media.testing.Prerequisites;
import dev.antiphon.providers.testing.Streams;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublisherTest {
  private static final AudioFormat OPUS = AudioFormat.of(AudioFormat.Encoding.OPUS);
  private static final Chunk.Failure BROKEN = new Chunk.Failure("broken", "", false);

  private final OutputBuffer output = new OutputBuffer();
  private final Publisher publisher = new Publisher(output);

  private List<String> published() throws InterruptedException {
    output.close();
    return Streams.drain(output).stream()
        .map(chunk -> Streams.describe(chunk).replaceFirst("response-\\w+", "R"))
        .toList();
  }

  @Test
  void anEmptyOrFailedChannelGetsOneBosAndOneEos() throws Exception {
    OutputRoute empty = publisher.transcript("a");
    empty.openText();
    empty.end();
    empty.end();
    empty.text("late");
    OutputRoute failed = publisher.response();
    failed.openAudio(OPUS);
    publisher.failOpenRoutes(BROKEN);
    failed.fail(BROKEN);

    assertThat(published())
        .containsExactly("a:<", "a:>", "R:<#0", "R:#0>broken", "R:control>broken");
  }

  @Test
  void aResponseThatWasReadToItsEndIsNotInterrupted() throws Exception {
    publisher.response().end();
    output.next();

    publisher.interrupt();

    assertThat(published()).isEmpty();
  }

  @Test
  void anInterruptionThatRacesTheConsumerLeavesOneBeginningAndOneEnd() throws Exception {
    var consumer = new Background<>(false, () -> Streams.drain(output));
    for (int round = 0; round < 20_000; round++) {
      OutputRoute response = publisher.response();
      for (int i = 0; i < round % 4; i++) {
        response.text("x");
      }
      if (round % 3 == 0) {
        response.end();
      }
      publisher.interrupt();
      response.text("late");
    }
    output.close();

    var routes = consumer.result().stream().collect(Collectors.groupingBy(Chunk::streamId));
    assertThat(routes).hasSize(20_000);
    for (List<Chunk> route : routes.values()) {
      String shape = route.stream().map(Streams::describe).collect(Collectors.joining(" "));
      assertThat(shape.replaceAll("response-\\w+:", ""))
          .matches("<control>|(<control|<( x)*( >)?) control>(interrupted)?");
    }
  }

  /// Packets of 2.5 ms would pass or fail wrongly if each were rounded to milliseconds.
  @ParameterizedTest
  @CsvSource({"48000, true", "48001, false"})
  void theGateCountsOnlyTheResponsesAudioAndCountsItExactly(int packets, boolean kept)
      throws Exception {
    CommitGate gate = publisher.gate();
    gate.history("in").audio(AudioFormat.pcm(8_000), new byte[16_000 * 200]);
    for (int i = 0; i < packets; i++) {
      gate.response().audio(OPUS, new byte[] {(byte) 0x80});
    }
    gate.commit();

    List<String> chunks = published();

    assertThat(chunks).hasSize(kept ? 48_003 : 1);
    assertThat(chunks.getFirst()).startsWith(kept ? "in:<" : "R:<control>More than 2 minutes");
  }

  @Test
  void aFailureBeforeTheCommitLetsNothingOut() throws Exception {
    CommitGate gate = publisher.gate();
    gate.transcript("in").text("held");
    gate.response().text("held");

    publisher.failOpenRoutes(BROKEN);
    gate.commit();
    gate.transcript("in").text("late");

    assertThat(published()).isEmpty();
  }

  @Test
  void providerOggNeedsNoHeadersAndMayBeCutAnywhere() throws Exception {
    byte[] file =
        Files.readAllBytes(
            Prerequisites.root()
                .resolve("media-pipeline/src/test/resources/audio/300hz-hybrid.opus"));
    String bytes = new String(file, StandardCharsets.ISO_8859_1);
    int firstAudioPage = bytes.indexOf("OggS", bytes.indexOf("OpusTags"));
    var framer = new OutputFramer(OPUS);
    OutputRoute response = publisher.response();

    for (int at = firstAudioPage; at < file.length; at++) {
      framer.push(new byte[] {file[at]}, response);
    }
    framer.push(file, response);

    List<String> packets = published().stream().skip(1).toList();
    assertThat(packets).hasSize(2 * 26);
    assertThat(packets.subList(0, 26)).isEqualTo(packets.subList(26, 52));
  }
}
