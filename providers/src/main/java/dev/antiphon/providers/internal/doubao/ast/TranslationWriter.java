package dev.antiphon.providers.internal.doubao.ast;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.providers.internal.doubao.RecentAudio;
import dev.antiphon.providers.internal.doubao.ast.proto.Event;
import dev.antiphon.providers.internal.doubao.ast.proto.TranslateResponse;
import dev.antiphon.providers.internal.transform.OutputFramer;
import dev.antiphon.providers.internal.transform.OutputRoute;
import dev.antiphon.providers.internal.transform.Publisher;
import org.jspecify.annotations.Nullable;

/// Writes what one session gives for one input route. The two modes differ in where routes begin
/// and end, and in when they are published.
abstract sealed class TranslationWriter permits LiveTranslationWriter, TurnTranslationWriter {
  /// The input's Opus packets, for history.
  final RecentAudio inputAudio = new RecentAudio();

  final Publisher publisher;
  final SubtitleTrack source = new SubtitleTrack();
  private final @Nullable OutputFramer speech;
  final SubtitleTrack translated = new SubtitleTrack();

  TranslationWriter(Publisher publisher, @Nullable AudioFormat speechFormat) {
    this.publisher = publisher;
    speech = speechFormat == null ? null : new OutputFramer(speechFormat);
  }

  /// Writes the event's data, and then calls [#afterEvent].
  final void write(TranslateResponse event) {
    switch (event.getEvent()) {
      case SOURCE_START -> source.start();
      case SOURCE -> source.piece(event.getText(), this::transcript);
      case SOURCE_END -> source.end(event.getText(), this::transcript);
      case TRANSLATION_START -> translated.start();
      case TRANSLATION -> translated.piece(event.getText(), this::response);
      case TRANSLATION_END -> translated.end(event.getText(), this::response);
      case SPEECH_START, SPEECH, SPEECH_END -> speak(event);
      default -> {}
    }
    afterEvent(event);
  }

  /// Each sentence is an Ogg stream of its own, whose last bytes may come with its end.
  private void speak(TranslateResponse event) {
    if (speech == null) {
      return;
    }
    if (event.getEvent() == Event.SPEECH_START) {
      speech.reset();
    }
    if (!event.getData().isEmpty()) {
      speech.push(event.getData().toByteArray(), response());
    }
    if (event.getEvent() == Event.SPEECH_END) {
      speech.reset();
    }
  }

  final boolean speaks() {
    return speech != null;
  }

  abstract OutputRoute transcript();

  abstract OutputRoute response();

  /// The place for boundaries that follow an event.
  void afterEvent(TranslateResponse event) {}

  /// The input's audio has ended.
  void commit() {}

  /// Whether nothing more of it will be published.
  boolean isDropped() {
    return false;
  }

  /// The session has finished.
  abstract void end();

  /// The session has failed. The loop then gives every open route an error EOS.
  void failing() {}

  /// The session is given up for another.
  abstract void interrupt();

  /// The caller has taken the input back.
  void withdraw() {
    interrupt();
  }
}
