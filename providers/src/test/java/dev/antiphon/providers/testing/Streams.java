package dev.antiphon.providers.testing;

import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;

/// Reads chunk streams for tests.
public final class Streams {
  private Streams() {}

  /// Every chunk up to the stream's clean end.
  public static List<Chunk> drain(ChunkStream stream) throws InterruptedException {
    var chunks = new ArrayList<Chunk>();
    for (Chunk chunk = stream.next(); chunk != null; chunk = stream.next()) {
      chunks.add(chunk);
    }
    return chunks;
  }

  /// The audio of these chunks, joined.
  public static byte[] audio(List<Chunk> chunks) {
    var bytes = new ByteArrayOutputStream();
    for (Chunk chunk : chunks) {
      if (chunk.part() instanceof Chunk.Audio audio) {
        bytes.writeBytes(audio.bytes());
      }
    }
    return bytes.toByteArray();
  }

  /// A chunk in short: `id:`, `<` for a BOS, its text or its byte count after `#`, `>` for an EOS,
  /// and the failure's message.
  public static String describe(Chunk chunk) {
    String data =
        switch (chunk.part()) {
          case Chunk.Text text -> text.text();
          case Chunk.Audio audio -> "#" + audio.bytes().length;
          case null -> "control";
        };
    return chunk.streamId()
        + (chunk.bos() ? ":<" : ":")
        + data
        + (chunk.eos() ? ">" : "")
        + (chunk.failure() == null ? "" : chunk.failure().message());
  }
}
