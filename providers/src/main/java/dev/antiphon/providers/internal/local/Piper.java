package dev.antiphon.providers.internal.local;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import ai.onnxruntime.OrtSession.RunOptions;
import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.internal.http.Json;
import dev.antiphon.providers.internal.local.store.ModelFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;

/// The Piper voice `en_US-ljspeech-medium`. Many threads may use it at once.
final class Piper implements AutoCloseable {
  static final int RATE = 22_050;
  static final ModelFile VOICE =
      file(".onnx", 63_531_379, "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22");
  static final ModelFile CONFIG =
      file(".onnx.json", 4_972, "141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860");

  /// The model's two noise scales, for sound and for rhythm. Any noise slurs a word now and then.
  private static final float NO_NOISE = 0;

  private final OrtEnvironment environment = Onnx.environment();
  private final JsonNode symbols;
  private final OrtSession session;

  private static ModelFile file(String suffix, long bytes, String sha256) {
    return new ModelFile(
        "rhasspy/piper-voices",
        "787e2bde51f316fdd6727dbe37b765f37c766413",
        "en/en_US/ljspeech/medium/en_US-ljspeech-medium" + suffix,
        bytes,
        sha256);
  }

  Piper(Path voice, Path config) throws OrtException, IOException {
    symbols = Json.parse(Files.readAllBytes(config)).path("phoneme_id_map");
    try (var options = Onnx.options()) {
      session = environment.createSession(voice.toString(), options);
    }
  }

  /// The phonemes as 16-bit little-endian PCM, all at once, and the same each time.
  byte[] speak(String ipa, double speed, RunOptions run) throws OrtException {
    long[] ids = ids(ipa);
    float[] settings = {NO_NOISE, (float) (1 / speed), NO_NOISE};
    try (var input = OnnxTensor.createTensor(environment, new long[][] {ids});
        var lengths = OnnxTensor.createTensor(environment, new long[] {ids.length});
        var scales = OnnxTensor.createTensor(environment, settings);
        var result =
            session.run(Map.of("input", input, "input_lengths", lengths, "scales", scales), run)) {
      FloatBuffer samples = ((OnnxTensor) result.get(0)).getFloatBuffer();
      var pcm = ByteBuffer.allocate(samples.remaining() * 2).order(ByteOrder.LITTLE_ENDIAN);
      while (samples.hasRemaining()) {
        pcm.putShort((short) Math.clamp(samples.get() * 32768, -32768, 32767));
      }
      return pcm.array();
    }
  }

  private long[] ids(String ipa) {
    var ids = LongStream.builder();
    for (char symbol : ("^" + ipa).toCharArray()) {
      ids.add(id(symbol)).add(id('_'));
    }
    return ids.add(id('$')).build().toArray();
  }

  private long id(char symbol) {
    return symbols.required(String.valueOf(symbol)).path(0).asLong();
  }

  @Override
  public void close() throws OrtException {
    session.close();
  }
}
