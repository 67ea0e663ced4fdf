package dev.antiphon.providers.internal.doubao.ast;

import dev.antiphon.media.AudioFormat;

/// Encodes the three kinds of `TranslateRequest`. The numbers are the fields of the vendor's
/// schema.
final class AstRequests {
  private static final int START_SESSION = 100;
  private static final int FINISH_SESSION = 102;
  private static final int TASK_REQUEST = 200;

  private AstRequests() {}

  static byte[] start(String sessionId, String userId, AstConfig.Task task) {
    ProtoWriter request =
        request(sessionId, START_SESSION)
            .message(3, new ProtoWriter().string(1, userId))
            .message(
                4,
                new ProtoWriter()
                    .string(4, "wav")
                    .string(5, "raw")
                    .int32(7, 16_000)
                    .int32(8, 16)
                    .int32(9, 1));
    AudioFormat speech = task.speech();
    if (speech != null) {
      String format = speech.encoding() == AudioFormat.Encoding.PCM ? "pcm" : "ogg_opus";
      request.message(5, new ProtoWriter().string(4, format).int32(7, speech.rate()).int32(9, 1));
    }
    return request.message(6, parameters(task)).presentBool(7, false).toBytes();
  }

  static byte[] audio(String sessionId, byte[] pcm) {
    return request(sessionId, TASK_REQUEST).message(4, new ProtoWriter().bytes(14, pcm)).toBytes();
  }

  static byte[] finish(String sessionId) {
    return request(sessionId, FINISH_SESSION).toBytes();
  }

  private static ProtoWriter request(String sessionId, int event) {
    return new ProtoWriter().message(1, new ProtoWriter().string(6, sessionId)).int32(2, event);
  }

  private static ProtoWriter parameters(AstConfig.Task task) {
    boolean speaks = task.speech() != null;
    ProtoWriter parameters =
        new ProtoWriter()
            .string(1, speaks ? "s2s" : "s2t")
            .string(2, task.source())
            .string(3, task.target());
    if (speaks && !task.speaker().isEmpty()) {
      addVoice(parameters, task.speaker());
    }
    if (!task.hotWords().isEmpty()) {
      var corpus = new ProtoWriter();
      task.hotWords().forEach(word -> corpus.string(9, word));
      parameters.message(100, corpus);
    }
    return parameters;
  }

  /// A voice goes with the resource of its generation, which its name shows.
  private static void addVoice(ProtoWriter parameters, String speaker) {
    parameters.string(4, speaker);
    if (speaker.startsWith("S_")) {
      parameters.presentBool(5, true).string(6, "seed-icl-2.0");
    } else {
      parameters.string(
          6, speaker.matches(".*_(moon|mars)_bigtts") ? "seed-tts-1.0" : "seed-tts-2.0");
    }
  }
}
