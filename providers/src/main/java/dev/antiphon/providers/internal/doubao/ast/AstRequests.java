package dev.antiphon.providers.internal.doubao.ast;

import com.google.protobuf.UnsafeByteOperations;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.providers.internal.doubao.ast.proto.Audio;
import dev.antiphon.providers.internal.doubao.ast.proto.Event;
import dev.antiphon.providers.internal.doubao.ast.proto.Parameters;
import dev.antiphon.providers.internal.doubao.ast.proto.RequestMeta;
import dev.antiphon.providers.internal.doubao.ast.proto.TranslateRequest;

/// Encodes the three kinds of [TranslateRequest].
final class AstRequests {
  private AstRequests() {}

  static byte[] start(String sessionId, String userId, AstConfig config) {
    TranslateRequest.Builder request = request(sessionId, Event.START_SESSION).setDenoise(false);
    request.getUserBuilder().setUid(userId);
    request
        .getSourceAudioBuilder()
        .setFormat("wav")
        .setCodec("raw")
        .setRate(16_000)
        .setBits(16)
        .setChannel(1);
    Parameters.Builder parameters = request.getParametersBuilder();
    parameters.setSourceLanguage(config.source).setTargetLanguage(config.target);
    if (!config.hotWords.isEmpty()) {
      parameters.getCorpusBuilder().addAllHotWords(config.hotWords);
    }
    AudioFormat speech = config.speech;
    parameters.setMode(speech == null ? "s2t" : "s2s");
    if (speech != null) {
      String format = speech.encoding() == AudioFormat.Encoding.PCM ? "pcm" : "ogg_opus";
      request.getTargetAudioBuilder().setFormat(format).setRate(speech.rate()).setChannel(1);
      setVoice(parameters, config.speaker);
    }
    return request.build().toByteArray();
  }

  static byte[] audio(String sessionId, byte[] pcm) {
    // The array is not copied: it is serialised before this returns.
    Audio audio = Audio.newBuilder().setBinaryData(UnsafeByteOperations.unsafeWrap(pcm)).build();
    return request(sessionId, Event.TASK_REQUEST).setSourceAudio(audio).build().toByteArray();
  }

  static byte[] finish(String sessionId) {
    return request(sessionId, Event.FINISH_SESSION).build().toByteArray();
  }

  private static TranslateRequest.Builder request(String sessionId, Event event) {
    return TranslateRequest.newBuilder()
        .setMeta(RequestMeta.newBuilder().setSessionId(sessionId))
        .setEvent(event);
  }

  /// A voice goes with the resource of its generation, which its name shows.
  private static void setVoice(Parameters.Builder parameters, String speaker) {
    if (speaker.startsWith("S_")) {
      parameters.setSpeakerId(speaker).setIsCustomSpeaker(true).setTtsResourceId("seed-icl-2.0");
    } else if (!speaker.isEmpty()) {
      boolean old = speaker.matches(".*_(moon|mars)_bigtts");
      parameters.setSpeakerId(speaker).setTtsResourceId(old ? "seed-tts-1.0" : "seed-tts-2.0");
    }
  }
}
