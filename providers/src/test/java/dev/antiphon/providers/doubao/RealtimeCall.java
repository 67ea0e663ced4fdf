package dev.antiphon.providers.doubao;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.InputRing;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Transformer;
import dev.antiphon.media.testing.Background;
import dev.antiphon.providers.testing.doubao.DoubaoSimulator;
import dev.antiphon.providers.testing.doubao.Tones;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/// A test's end of one Dialogue or Duplex transform. It checks the boundary rules on every chunk
/// that it reads, and gives the chunks back as a trace such as `R1 <text, R1 'Hi.', R1 text>`.
///
/// Responses are named `R1`, `R2` and so on as they appear, and history audio `history`. `#7*10`
/// stands for ten Opus packets of tone 7.
final class RealtimeCall implements AutoCloseable {
  static final AudioFormat OPUS = AudioFormat.of(AudioFormat.Encoding.OPUS);
  private static final Map<String, Integer> TONES = new ConcurrentHashMap<>();

  final Scope scope = new Scope();
  final InputRing input;
  final ChunkStream output;
  final List<Chunk> chunks = new ArrayList<>();
  private final List<String> responseIds = new ArrayList<>();
  private final Set<String> openChannels = new HashSet<>();
  private final Set<String> endedRoutes = new HashSet<>();

  RealtimeCall(Transformer adapter) {
    input = new InputRing(1024);
    output = adapter.transform(scope, input);
  }

  static DoubaoClient clientOf(DoubaoSimulator doubao) {
    return DoubaoClient.ofApiKey(DoubaoSimulator.API_KEY)
        .withBaseUrl(doubao.baseUrl())
        .withTimeout(Background.PATIENCE);
  }

  static Chunk user(String id) {
    return Chunk.route(id, Chunk.Role.USER, "", "");
  }

  static Chunk packet(String id, int tone) {
    return user(id).audio(OPUS, Tones.opus(tone));
  }

  static Chunk cancel(String responseId) {
    return Chunk.route(responseId, Chunk.Role.MODEL, "", "").failing(Chunk.Failure.INTERRUPTED);
  }

  static int toneOf(byte[] packet) {
    return TONES.computeIfAbsent(HexFormat.of().formatHex(packet), _ -> Tones.ofOpus(packet));
  }

  static List<Integer> tonesOf(List<byte[]> packets) {
    return packets.stream().map(RealtimeCall::toneOf).toList();
  }

  RealtimeCall send(Chunk... more) throws InterruptedException {
    for (Chunk chunk : more) {
      input.write(chunk, Background.PATIENCE);
    }
    return this;
  }

  RealtimeCall speak(String id, int tone, int millis) throws InterruptedException {
    for (int i = 0; i < millis / 20; i++) {
      send(packet(id, tone));
    }
    return this;
  }

  /// A whole push-to-talk turn, long enough for the simulator to hear words in it.
  RealtimeCall turn(String id, int tone) throws InterruptedException {
    return send(user(id).beginning()).speak(id, tone, 80).send(user(id).ending());
  }

  RealtimeCall type(String id, String text) throws InterruptedException {
    return send(user(id).text(text).beginning().ending());
  }

  /// The real id of `R1`, `R2` and so on.
  String responseId(int number) {
    return responseIds.get(number - 1);
  }

  /// How many responses have appeared.
  int responses() {
    return responseIds.size();
  }

  Chunk last() {
    return chunks.getLast();
  }

  /// Reads up to and including the first chunk whose description ends like this.
  String until(String ending) throws InterruptedException {
    var trace = new ArrayList<String>();
    while (trace.isEmpty() || !trace.getLast().endsWith(ending)) {
      Chunk chunk = output.next();
      if (chunk == null) {
        throw new AssertionError("No " + ending + " came after " + join(trace));
      }
      trace.add(take(chunk));
    }
    return join(trace);
  }

  /// Reads to the stream's end, which is shown as `EOF` or as `failed` and the cause's code.
  String rest() throws InterruptedException {
    var trace = new ArrayList<String>();
    try {
      for (Chunk chunk = output.next(); chunk != null; chunk = output.next()) {
        trace.add(take(chunk));
      }
      trace.add("EOF");
    } catch (StreamException e) {
      trace.add("failed " + e.failure().code());
      if (e.failure().code().equals("cancelled")) {
        return join(trace);
      }
    }
    assertThat(openChannels).as("channels left open by %s", join(trace)).isEmpty();
    assertThat(endedRoutes).as("responses with a route EOS").containsAll(responseIds);
    return join(trace);
  }

  /// Closes the input, and reads to the end.
  String finish() throws InterruptedException {
    input.close();
    return rest();
  }

  void awaitThreads() {
    try {
      assertThat(scope.awaitEnd(Background.PATIENCE)).as("every thread ends").isTrue();
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() {
    scope.close();
    awaitThreads();
  }

  private String take(Chunk chunk) {
    chunks.add(chunk);
    String route = routeOf(chunk);
    String kind = chunk.part() instanceof Chunk.Text ? "text" : "audio";
    check(chunk, route, kind);
    String failure =
        chunk.failure() == null
            ? ""
            : chunk.failure().code().isEmpty() ? chunk.failure().message() : chunk.failure().code();
    if (chunk.bos() || chunk.eos()) {
      String name = chunk.part() == null ? "route" : kind;
      return route + (chunk.bos() ? " <" : " ") + name + (chunk.eos() ? ">" : "") + failure;
    }
    return route
        + switch (chunk.part()) {
          case Chunk.Text text -> (text.replaces() ? " ='" : " '") + text.text() + "'";
          case Chunk.Audio audio ->
              audio.format().equals(OPUS) ? " #" + toneOf(audio.bytes()) : " #pcm";
          case null -> throw new AssertionError("A chunk with nothing in it");
        };
  }

  private String routeOf(Chunk chunk) {
    if (chunk.role() == Chunk.Role.USER) {
      boolean transcript = chunk.label().equals(Chunk.TRANSCRIPT);
      assertThat(transcript).isEqualTo(chunk.part() instanceof Chunk.Text);
      assertThat(chunk.name()).isEqualTo(chunk.part() == null ? "" : Chunk.TRANSCRIPT);
      return chunk.label().equals(Chunk.HISTORY_AUDIO) ? "history" : chunk.streamId();
    }
    assertThat(chunk.role()).isEqualTo(Chunk.Role.MODEL);
    assertThat(chunk.label()).isEqualTo(Chunk.ASSISTANT);
    assertThat(endedRoutes).as("nothing follows a route EOS").doesNotContain(chunk.streamId());
    if (!responseIds.contains(chunk.streamId())) {
      assertThat(chunk.bos()).as("a response starts with a BOS").isTrue();
      responseIds.add(chunk.streamId());
    }
    return "R" + (responseIds.indexOf(chunk.streamId()) + 1);
  }

  private void check(Chunk chunk, String route, String kind) {
    String channel = route + " " + kind;
    if (chunk.part() != null) {
      boolean legal = chunk.bos() ? openChannels.add(channel) : openChannels.contains(channel);
      if (!legal) {
        throw new AssertionError("Not exactly one BOS before " + chunk);
      }
      if (chunk.eos()) {
        openChannels.remove(channel);
      }
    } else if (chunk.eos() && chunk.role() == Chunk.Role.MODEL) {
      endedRoutes.add(chunk.streamId());
      boolean cutShort = openChannels.removeIf(open -> open.startsWith(route + " "));
      assertThat(!cutShort || Chunk.Failure.INTERRUPTED.equals(chunk.failure()))
          .as("only an interruption skips the channels' own EOS")
          .isTrue();
    }
  }

  private static String join(List<String> trace) {
    var runs = new ArrayList<String>();
    for (int from = 0, to = 0; from < trace.size(); from = to) {
      String item = trace.get(from);
      do {
        to++;
      } while (to < trace.size() && item.contains(" #") && trace.get(to).equals(item));
      runs.add(to - from == 1 ? item : item + "*" + (to - from));
    }
    return String.join(", ", runs);
  }
}
