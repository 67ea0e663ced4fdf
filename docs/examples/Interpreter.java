// Doubao's adapters as a library, with no server. It speaks an English sentence, transcribes that
// speech, translates it, and saves the Chinese speech as 16 kHz PCM:
//
//   DOUBAO_API_KEY=… ./antiphon java docs/examples/Interpreter.java "Good morning." morning.pcm

import dev.antiphon.media.AudioFormat.Encoding;
import dev.antiphon.media.Chunk;
import dev.antiphon.media.ChunkStream;
import dev.antiphon.media.Scope;
import dev.antiphon.media.StreamException;
import dev.antiphon.providers.doubao.DoubaoClient;
import dev.antiphon.providers.doubao.DoubaoRecognizer;
import dev.antiphon.providers.doubao.DoubaoSynthesizer;
import dev.antiphon.providers.doubao.DoubaoTranslator;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/// Chains one adapter's output to the next one's input.
final class Interpreter {
  private Interpreter() {}

  static void main(String[] args) throws IOException, InterruptedException {
    String key = System.getenv("DOUBAO_API_KEY");
    if (key == null || args.length != 2) {
      System.err.println("Set DOUBAO_API_KEY, and give a sentence and a file to write.");
      System.exit(2);
      return;
    }
    var client = DoubaoClient.ofApiKey(key);
    String url = System.getenv("DOUBAO_BASE_URL");
    if (url != null) {
      client = client.withBaseUrl(url);
    }
    var voice = DoubaoSynthesizer.seed(client);
    var translator =
        new DoubaoTranslator(client).withLanguages("en", "zh").withOutput(Encoding.PCM);
    Chunk sentence =
        Chunk.route("sentence", Chunk.Role.USER, "", "").text(args[0]).beginning().ending();

    try (var scope = new Scope();
        var file = Files.newOutputStream(Path.of(args[1]))) {
      ChunkStream speech = voice.transform(scope, ChunkStream.of(sentence));
      ChunkStream heard = new DoubaoRecognizer(client).transform(scope, speech);
      IO.println("Heard: " + read(heard, Chunk.TRANSCRIPT, file));

      speech = voice.transform(scope, ChunkStream.of(sentence));
      IO.println("Translated: " + read(translator.transform(scope, speech), Chunk.ASSISTANT, file));
    }
  }

  /// Returns the text that has this label, and saves its audio.
  private static String read(ChunkStream stream, String label, OutputStream audio)
      throws IOException, InterruptedException {
    var text = new StringBuilder();
    for (Chunk chunk = stream.next(); chunk != null; chunk = stream.next()) {
      Chunk.Failure failure = chunk.failure();
      if (failure != null) {
        throw new StreamException(failure.message());
      }
      if (chunk.label().equals(label)) {
        switch (chunk.part()) {
          case Chunk.Text part -> text.append(part.text());
          case Chunk.Audio part -> audio.write(part.bytes());
          case null -> {}
        }
      }
    }
    return text.toString();
  }
}
