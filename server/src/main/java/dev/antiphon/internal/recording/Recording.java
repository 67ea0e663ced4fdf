package dev.antiphon.internal.recording;

import static dev.antiphon.internal.recording.Timeline.FRAME;

import dev.antiphon.media.internal.codec.OggOpusWriter;
import dev.antiphon.media.internal.codec.OpusCodec;
import dev.antiphon.media.internal.ring.FramePool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/// One connection's share of a call's recording, from its tap to its file.
///
/// **Threads.** The recorder's pool runs [#write], one thread at a time.
///
/// **Failures.** Audio that cannot be written is dropped, and silence takes its place once the disk
/// works again.
final class Recording {
  /// How long a resumed call waits for the connection before it to finish the file.
  private static final int HAND_OVER = 2_000 * Timeline.MILLI;

  /// A second, so that a player can seek finely.
  private static final int MAX_PAGE_FRAMES = 50;

  /// What all recordings use.
  record Shared(RecordingFolder folder, OpusCodec opus, FramePool frames, RecordingLosses losses) {}

  private final Shared shared;
  private final String callId;
  private final Instant startedAt;
  private final boolean resumed;
  private final RecordingTap tap;
  private final Mixer mixer;
  private final OggOpusWriter page = new OggOpusWriter();
  private @Nullable StereoEncoder encoder;
  private @Nullable RecordingFile file;

  /// Where in the file this connection began.
  private long offset;

  private long diskNanos;
  private boolean hasWritten;
  private boolean tooLate;
  private boolean finished;

  Recording(Shared shared, String callId, Instant startedAt, boolean resumed, RecordingTap tap) {
    this.shared = shared;
    this.callId = callId;
    this.startedAt = startedAt;
    this.resumed = resumed;
    this.tap = tap;
    mixer = new Mixer(tap, shared.opus(), shared.frames());
  }

  /// Writes what is due, and returns whether there will be more.
  synchronized boolean write() throws InterruptedException {
    if (finished) {
      return false;
    }
    boolean more = false;
    try {
      more = writeWhatIsDue();
    } catch (RuntimeException e) {
      shared.losses().failed(callId, e.toString());
    } finally {
      if (!more) {
        finish();
      }
    }
    return more;
  }

  /// How long it has waited for the disk, in vain too, since this was last asked.
  synchronized long takeDiskNanos() {
    long taken = diskNanos;
    diskNanos = 0;
    return taken;
  }

  private boolean writeWhatIsDue() throws InterruptedException {
    mixer.catchUp();
    long unwritten = mixer.position();
    try {
      if (file == null) {
        file = open();
      }
      if (file == null) {
        return !tooLate;
      }
      do {
        unwritten = mixer.position();
        appendPage(file);
      } while (mixer.hasFrame());
    } catch (RecordingFile.Superseded _) {
      file = null;
      return resumed && !hasWritten; // Until then, the other is the earlier connection.
    } catch (NoSuchFileException e) {
      if (file == null) {
        shared.losses().failed(callId, "there is no " + e.getMessage() + " to go on with");
      }
      return false;
    } catch (IOException e) {
      while (mixer.hasFrame()) {
        var _ = mixer.nextFrame();
      }
      shared.losses().unwritten(mixer.position() - unwritten);
      shared.losses().failed(callId, RecordingFolder.explain(e));
    }
    return !mixer.hasEnded();
  }

  private @Nullable RecordingFile open() throws IOException {
    long start = System.nanoTime();
    try {
      return resumed ? takeOver() : create();
    } finally {
      diskNanos += System.nanoTime() - start;
    }
  }

  /// Returns null if the call is over, since it may have been erased while the disk was slow.
  private @Nullable RecordingFile create() throws IOException {
    Path path = shared.folder().fileOf(callId);
    if (!tap.isErasable()) {
      shared.folder().create(path);
      if (!tap.isErasable()) {
        return RecordingFile.begin(path, startedAt);
      }
      Files.deleteIfExists(path);
    }
    tooLate = true;
    return null;
  }

  /// Returns null while the file is another connection's.
  private @Nullable RecordingFile takeOver() throws IOException {
    boolean mayWait = tap.now() < HAND_OVER;
    RecordingFile found = RecordingFile.reopen(shared.folder().fileOf(callId));
    offset = Timeline.ofNanos(Duration.between(found.origin(), startedAt).toNanos());
    tooLate = mixer.hasEnded() && found.frames() * FRAME >= offset + mixer.now();
    if (tooLate || (mayWait && !found.wasEnded())) {
      return null;
    }
    long first = Math.max(found.frames(), Math.ceilDiv(offset + mixer.position(), FRAME));
    mixer.skipTo(first * FRAME - offset);
    return found;
  }

  private void appendPage(RecordingFile to) throws IOException, InterruptedException {
    if (encoder == null) {
      encoder = new StereoEncoder(shared.opus(), shared.frames());
    }
    long first = (offset + mixer.position()) / FRAME;
    page.clear();
    while (mixer.hasFrame() && page.packets() < MAX_PAGE_FRAMES && !page.isFull()) {
      encoder.encode(mixer.nextFrame(), page);
    }
    boolean hasAudio = page.packets() > 0;
    long start = System.nanoTime();
    try {
      to.append(first, page, mixer.hasEnded() && !mixer.hasFrame());
    } finally {
      diskNanos += System.nanoTime() - start;
    }
    hasWritten |= hasAudio;
  }

  private void finish() {
    finished = true;
    tap.end();
    var _ = tap.take(Timeline.NEVER);
    tap.callerShare.giveBackAll();
    tap.replyShare.giveBackAll();
    mixer.close();
    if (encoder != null) {
      encoder.close();
    }
  }
}
