package dev.antiphon.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.providers.internal.doubao.BinaryFrame;
import dev.antiphon.providers.internal.http.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;
import org.openjdk.jmh.annotations.Benchmark;

/// One binary frame of Doubao's ASR or Dialogue. The adapters never compress what they send.
public class DoubaoFrameBenchmark extends ShortRun {
  private static final int TASK_REQUEST = 200;
  private static final int TTS_RESPONSE = 352;
  private static final int SERVER_AUDIO = 0xB;
  private static final int WITH_SEQUENCE = 1;
  private static final int WITH_EVENT = 4;

  /// The header's third byte.
  private static final byte GZIPPED_JSON = 0x11;

  private static final byte[] TRANSCRIPT =
      """
      {"audio_info":{"duration":2600},"result":{"text":"What time does the next train leave?",\
      "utterances":[{"definite":false,"start_time":120,"end_time":2480,\
      "text":"What time does the next train leave?"}]}}\
      """
          .getBytes(UTF_8);

  private final String session = new UUID(1, 2).toString();

  /// 100 ms at 16 kHz.
  private final byte[] pcm = Noise.bytes(3200);

  /// 20 ms.
  private final byte[] opus = Noise.bytes(80);

  /// 100 ms at 24 kHz.
  private final byte[] speech =
      new BinaryFrame(
              SERVER_AUDIO, WITH_EVENT, false, 0, 0, TTS_RESPONSE, session, Noise.bytes(4800))
          .encode();

  private final byte[] plainTranscript = transcript(TRANSCRIPT);
  private final byte[] gzippedTranscript;

  public DoubaoFrameBenchmark() {
    var packed = new ByteArrayOutputStream();
    try (var gzip = new GZIPOutputStream(packed)) {
      gzip.write(TRANSCRIPT);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    gzippedTranscript = transcript(packed.toByteArray());
    gzippedTranscript[2] = GZIPPED_JSON;
  }

  private static byte[] transcript(byte[] payload) {
    return new BinaryFrame(BinaryFrame.SERVER_JSON, WITH_SEQUENCE, true, 0, 7, 0, "", payload)
        .encode();
  }

  @Benchmark
  public byte[] encodeAsrPcm() {
    return BinaryFrame.audio(pcm, false).encode();
  }

  @Benchmark
  public byte[] encodeDialogueOpus() {
    return BinaryFrame.audioEvent(TASK_REQUEST, session, opus).encode();
  }

  @Benchmark
  public BinaryFrame decodeDialoguePcm() {
    return BinaryFrame.decode(speech);
  }

  @Benchmark
  public JsonNode decodeJson() {
    return Json.parse(BinaryFrame.decode(plainTranscript).payload()).required("result");
  }

  @Benchmark
  public JsonNode decodeGzippedJson() {
    return Json.parse(BinaryFrame.decode(gzippedTranscript).payload()).required("result");
  }
}
