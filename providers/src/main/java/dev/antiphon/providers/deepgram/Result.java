package dev.antiphon.providers.deepgram;

import com.fasterxml.jackson.databind.JsonNode;
import dev.antiphon.media.internal.text.Transcripts;
import dev.antiphon.providers.internal.http.Json;

/// One `Results` message. Its times are milliseconds of all the audio that its socket has carried.
record Result(
    long start,
    long end,
    boolean isFinal,
    boolean speechFinal,
    boolean fromFinalize,
    JsonNode alternative) {
  /// Times come as rounded seconds, so two that are this close are the same.
  static final long ROUNDING_MILLIS = 20;

  static Result of(JsonNode message) {
    double start = message.path("start").asDouble();
    return new Result(
        Math.round(1000 * start),
        Math.round(1000 * (start + message.path("duration").asDouble())),
        message.path("is_final").asBoolean(),
        message.path("speech_final").asBoolean(),
        message.path("from_finalize").asBoolean(),
        message.path("channel").path("alternatives").path(0));
  }

  /// What was said in this stretch of audio. A word belongs where its middle is.
  String textBetween(long from, long to) {
    if (start >= from - ROUNDING_MILLIS && end - ROUNDING_MILLIS <= to) {
      return Json.text(alternative, "transcript");
    }
    String text = "";
    for (JsonNode word : alternative.path("words")) {
      double middle = 500 * (word.path("start").asDouble() + word.path("end").asDouble());
      if (middle >= from && middle < to) {
        String field = word.hasNonNull("punctuated_word") ? "punctuated_word" : "word";
        text = Transcripts.join(text, Json.text(word, field));
      }
    }
    return text;
  }
}
