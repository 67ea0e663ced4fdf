package dev.antiphon.providers.internal.doubao.ast;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Chunk;
import dev.antiphon.providers.internal.doubao.ast.proto.TranslateResponse;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.Publisher;
import org.jspecify.annotations.Nullable;

/// Realtime mode: a transcript for each source subtitle, and everything published as it arrives.
///
/// Translated subtitles and spoken sentences overlap and do not pair up. So a response lasts until
/// both tracks are at rest and, if there is speech, some has been given.
final class LiveTranslationWriter extends TranslationWriter {
  private enum Speech {
    NOT_YET,
    MID_SENTENCE,
    GIVEN
  }

  private @Nullable OutputRoute transcript;
  private @Nullable OutputRoute response;
  private Speech speech = Speech.NOT_YET;
  private boolean heardAny;
  private boolean answerOwed;

  LiveTranslationWriter(Publisher publisher, String id, @Nullable AudioFormat speechFormat) {
    super(publisher, speechFormat);
    publisher.restartSegments(id);
  }

  @Override
  OutputRoute transcript() {
    if (transcript == null) {
      transcript = publisher.transcript(publisher.nextSegment("ast"));
      transcript.openText();
      heardAny = true;
      answerOwed = true;
    }
    return transcript;
  }

  @Override
  OutputRoute response() {
    if (response == null) {
      response = publisher.response();
      answerOwed = false;
    }
    return response;
  }

  @Override
  void afterEvent(TranslateResponse event) {
    switch (event.getEvent()) {
      case SOURCE_START -> {
        endTranscript();
        transcript();
      }
      case SOURCE_END -> {
        if (transcript != null) {
          inputAudio.copy(
              event.getStartMillis(), event.getEndMillis(), publisher.history(transcript.id()));
        }
        endTranscript();
      }
      case SPEECH_START, SPEECH -> speech = Speech.MID_SENTENCE;
      case SPEECH_END -> speech = Speech.GIVEN;
      default -> {}
    }
    if (!translated.isOpen() && (!speaks() || speech == Speech.GIVEN)) {
      endResponse();
    }
  }

  @Override
  void end() {
    if (!heardAny) {
      transcript();
    }
    endTranscript();
    endResponse();
  }

  @Override
  void failing() {
    if (response == null) {
      transcript();
    }
  }

  @Override
  void interrupt() {
    if (transcript != null) {
      transcript.fail(Chunk.Failure.INTERRUPTED);
    }
    if (answerOwed) {
      response();
    }
    publisher.interrupt();
  }

  private void endTranscript() {
    if (transcript != null) {
      transcript.end();
      transcript = null;
      source.newChannel();
    }
  }

  private void endResponse() {
    speech = Speech.NOT_YET;
    if (response != null) {
      response.end();
      response = null;
      translated.newChannel();
    }
  }
}
