package dev.antiphon.providers.internal.speech;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.OutputBuffer;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.internal.text.SentenceSplitter;
import dev.antiphon.providers.internal.session.SynthesisSession;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/// One `transform` of a synthesiser that has a [SynthesisSession].
///
/// Each route's text is split into sentences, and all are spoken in the order they were completed.
/// A route's audio channel opens with its first audio and ends with one empty EOS chunk.
///
/// **Threads.** The reader splits text and queues steps, and the speaker runs them in order. They
/// are two so that an interruption is seen while a sentence is being spoken.
///
/// **When full.** The reader waits for the speaker, and so pushes back on the input.
public final class SynthesisTransform {
  private static final int MAX_QUEUED_STEPS = 1024;
  private static final int MAX_OPEN_ROUTES = 1024;

  private final SynthesisSession session;
  private final int maxChars;
  private final ChunkStream input;
  private final OutputBuffer output = new OutputBuffer();
  private final Scope scope;
  private final BlockingQueue<Scope.Task> steps = new LinkedBlockingQueue<>(MAX_QUEUED_STEPS);

  /// Routes whose text has not ended. Only the reader uses it.
  private final Map<String, OpenText> texts = new LinkedHashMap<>();

  /// Routes whose audio has not ended.
  private final Set<SpokenRoute> unfinished = ConcurrentHashMap.newKeySet();

  private String currentId = "";

  private record OpenText(SentenceSplitter splitter, StringBuilder revised, SpokenRoute route) {}

  private SynthesisTransform(
      SynthesisSession.Provider provider, int maxChars, Scope parent, ChunkStream input) {
    this.maxChars = maxChars;
    this.input = input;
    this.scope = Transforms.scopeFor(parent, input, output);
    this.session = SynthesisSession.open(provider, scope);
  }

  /// Starts a transform whose sentences are at most `maxChars` long, and returns its output.
  public static ChunkStream start(
      SynthesisSession.Provider provider, int maxChars, Scope parent, ChunkStream input) {
    var transform = new SynthesisTransform(provider, maxChars, parent, input);
    transform.scope.fork("tts-reader", transform::read);
    transform.scope.fork("tts-speaker", transform::runSteps);
    return transform.output;
  }

  private void runSteps() throws InterruptedException {
    try (scope) {
      while (!scope.isCancelled()) {
        steps.take().run();
      }
    }
  }

  private void read() throws InterruptedException {
    try {
      for (Chunk chunk = input.next(); chunk != null; chunk = input.next()) {
        accept(chunk);
      }
      for (String id : List.copyOf(texts.keySet())) {
        endText(id, null);
      }
      steps.put(output::close);
    } catch (RuntimeException e) {
      StreamException cause =
          e instanceof StreamException known
              ? known
              : new StreamException("The input failed: " + e, "internal", false, e);
      for (String id : List.copyOf(texts.keySet())) {
        endText(id, cause.failure());
      }
      steps.put(() -> output.fail(cause));
    }
    steps.put(scope::close);
  }

  private void accept(Chunk chunk) throws InterruptedException {
    if (!Transforms.isUnnamed(chunk)) {
      currentId = chunk.streamId();
    } else if (currentId.isEmpty()) {
      currentId = chunk.streamId().isEmpty() ? UUID.randomUUID().toString() : chunk.streamId();
    }
    boolean endsText = chunk.eos() && !(chunk.part() instanceof Chunk.Audio);
    if (endsText && Chunk.Failure.INTERRUPTED.equals(chunk.failure())) {
      if (chunk.bos() && chunk.part() instanceof Chunk.Text) {
        open(chunk);
      }
      interrupt(currentId);
    } else {
      if (chunk.part() instanceof Chunk.Text text && isOneSegment(chunk, text)) {
        queue(open(chunk).route(), List.of(new SentenceSplitter.Segment(text.text(), text.text())));
      } else if (chunk.part() instanceof Chunk.Text text) {
        addText(open(chunk), text);
      }
      if (endsText) {
        endText(currentId, chunk.failure());
      }
    }
    if (!(chunk.part() instanceof Chunk.Text)) {
      steps.put(() -> output.append(chunk));
    }
  }

  private boolean isOneSegment(Chunk chunk, Chunk.Text text) {
    return chunk.name().equals(SentenceSplitter.SEGMENT_ROUTE)
        && chunk.bos()
        && chunk.eos()
        && text.text().length() <= maxChars;
  }

  private OpenText open(Chunk chunk) {
    OpenText open = texts.get(currentId);
    if (open == null) {
      if (texts.size() == MAX_OPEN_ROUTES) {
        throw new StreamException("More than " + MAX_OPEN_ROUTES + " text routes are open");
      }
      var route =
          new SpokenRoute(
              Chunk.route(currentId, chunk.role(), chunk.name(), chunk.label()),
              output,
              scope.child());
      // Text that comes whole was cut by its sender, who chose where speech starts.
      open = new OpenText(new SentenceSplitter(maxChars, !chunk.eos()), new StringBuilder(), route);
      texts.put(currentId, open);
      unfinished.add(route);
    }
    return open;
  }

  private void addText(OpenText open, Chunk.Text text) throws InterruptedException {
    if (text.replaces() || !open.revised().isEmpty()) { // Speech cannot be revised, so it waits.
      open.revised().setLength(text.replaces() ? 0 : open.revised().length());
      open.revised().append(text.text());
      return;
    }
    var segments = new ArrayList<SentenceSplitter.Segment>();
    open.splitter().add(text.text(), segments::add);
    queue(open.route(), segments);
  }

  private void endText(String id, Chunk.@Nullable Failure failure) throws InterruptedException {
    OpenText open = texts.remove(id);
    if (open == null) {
      return;
    }
    if (failure == null) {
      var segments = new ArrayList<SentenceSplitter.Segment>();
      open.splitter().add(open.revised().toString(), segments::add);
      open.splitter().flush(segments::add);
      queue(open.route(), segments);
    }
    steps.put(
        () -> {
          open.route().end(failure);
          unfinished.remove(open.route());
        });
  }

  private void queue(SpokenRoute route, List<SentenceSplitter.Segment> segments)
      throws InterruptedException {
    for (SentenceSplitter.Segment segment : segments) {
      if (!segment.spoken().isEmpty()) {
        steps.put(() -> route.speak(session, segment.spoken()));
      }
    }
  }

  /// Replaces whatever is unread of the route's audio, even finished audio, with one EOS.
  private void interrupt(String id) {
    texts.remove(id);
    synchronized (output) {
      for (SpokenRoute route : List.copyOf(unfinished)) {
        if (route.id().equals(id)) {
          route.end(Chunk.Failure.INTERRUPTED);
          unfinished.remove(route);
        }
      }
      List<Chunk> unread =
          output.withdraw(c -> c.streamId().equals(id) && c.part() instanceof Chunk.Audio);
      if (!unread.isEmpty() && unread.getFirst().part() instanceof Chunk.Audio audio) {
        Chunk end =
            unread.getFirst().audio(audio.format(), new byte[0]).failing(Chunk.Failure.INTERRUPTED);
        output.append(unread.getFirst().bos() ? end.beginning() : end);
      }
    }
  }
}
