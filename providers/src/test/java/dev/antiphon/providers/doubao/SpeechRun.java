package dev.antiphon.providers.doubao;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Transformer;
import dev.antiphon.media.testing.Background;
import dev.antiphon.providers.testing.Streams;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.Tones;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// One transform that a test feeds and reads. Output is put in short: `T:id` for a transcript,
/// `H:id` for history and `R1` for the first response; `<` and `>` are BOS and EOS, `#` is audio,
/// and `route` a control-only chunk.
final class SpeechRun implements AutoCloseable {
  static final AudioFormat PCM = AudioFormat.pcm(16_000);
  static final AudioFormat OPUS = AudioFormat.of(AudioFormat.Encoding.OPUS);

  final Scope scope = new Scope();
  final OutputBuffer input = new OutputBuffer();
  final ChunkStream output;

  /// Everything read so far.
  final List<Chunk> seen = new ArrayList<>();

  private final List<String> responses = new ArrayList<>();

  SpeechRun(Transformer transformer) {
    output = transformer.transform(scope, input);
  }

  static DoubaoClient client(DoubaoSimulator doubao) {
    return DoubaoClient.ofApiKey(DoubaoSimulator.API_KEY)
        .withBaseUrl(doubao.baseUrl())
        .withTimeout(Duration.ofMinutes(1));
  }

  static Chunk route(String id) {
    return Chunk.route(id, Chunk.Role.USER, "", "");
  }

  static Chunk speech(String id, int tone, int millis) {
    return route(id).audio(PCM, Tones.pcm(tone, 16_000, millis));
  }

  static Chunk endOf(String id) {
    return route(id).audio(PCM, new byte[0]).ending();
  }

  SpeechRun write(Chunk... chunks) {
    Stream.of(chunks).forEach(input::append);
    return this;
  }

  /// Reads up to and including the chunk with this description.
  List<String> readThrough(String last) throws InterruptedException {
    var read = new ArrayList<String>();
    while (read.isEmpty() || !read.getLast().equals(last)) {
      Chunk chunk = output.next();
      assertThat(chunk).as("%s after %s", last, read).isNotNull();
      read.add(describe(chunk));
    }
    return read;
  }

  /// Reads all that is published before the adapter takes its next input.
  List<String> readPublished() throws InterruptedException {
    write(Chunk.route("mark", Chunk.Role.TOOL, "", "").text("mark"));
    List<String> read = readThrough("mark mark");
    return read.subList(0, read.size() - 1);
  }

  /// Closes the input, and reads to the output's clean end.
  List<String> finish() throws InterruptedException {
    input.close();
    return Streams.drain(output).stream().map(this::describe).toList();
  }

  /// Reads to the output's failure, and leaves the input open.
  <T extends StreamException> T failure(Class<T> type) throws InterruptedException {
    try {
      for (Chunk chunk = output.next(); chunk != null; chunk = output.next()) {
        seen.add(chunk);
      }
    } catch (StreamException e) {
      assertThat(e).isInstanceOf(type);
      return type.cast(e);
    }
    throw new AssertionError("The output ended cleanly after " + described());
  }

  List<String> described() {
    return seen.stream().map(this::inShort).toList();
  }

  /// The chunks read so far that have this label and carry audio.
  List<Chunk> audio(String label) {
    return seen.stream()
        .filter(
            c ->
                c.label().equals(label)
                    && c.part() instanceof Chunk.Audio audio
                    && audio.bytes().length > 0)
        .toList();
  }

  /// All text read so far that has this label.
  String text(String label) {
    return seen.stream()
        .filter(c -> c.label().equals(label))
        .map(c -> c.part() instanceof Chunk.Text text ? text.text() : "")
        .collect(Collectors.joining());
  }

  static List<String> boundaries(List<String> chunks) {
    return chunks.stream().filter(chunk -> chunk.contains("<") || chunk.contains(">")).toList();
  }

  @Override
  public void close() throws InterruptedException {
    scope.close();
    assertThat(scope.awaitEnd(Background.PATIENCE)).as("its threads end").isTrue();
  }

  private String describe(Chunk chunk) {
    seen.add(chunk);
    return inShort(chunk);
  }

  private String inShort(Chunk chunk) {
    if (chunk.label().equals(Chunk.ASSISTANT) && !responses.contains(chunk.streamId())) {
      responses.add(chunk.streamId());
    }
    String route =
        switch (chunk.label()) {
          case Chunk.TRANSCRIPT -> "T:" + chunk.streamId();
          case Chunk.HISTORY_AUDIO -> "H:" + chunk.streamId();
          case Chunk.ASSISTANT -> "R" + (responses.indexOf(chunk.streamId()) + 1);
          default -> chunk.streamId();
        };
    String data =
        switch (chunk.part()) {
          case Chunk.Text text -> (text.replaces() ? "=" : "") + text.text();
          case Chunk.Audio _ -> "#";
          case null -> "route";
        };
    Chunk.Failure failure = chunk.failure();
    String cause =
        failure == null ? "" : failure.code().isEmpty() ? failure.message() : failure.code();
    return route + " " + (chunk.bos() ? "<" : "") + data + (chunk.eos() ? ">" : "") + cause;
  }
}
