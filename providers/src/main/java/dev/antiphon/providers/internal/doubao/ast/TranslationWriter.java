package dev.antiphon.providers.internal.doubao.ast;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.providers.internal.doubao.RecentAudio;
import dev.antiphon.providers.internal.transform.OutputFramer;
import dev.antiphon.providers.internal.transform.Publisher;
import dev.antiphon.providers.internal.transform.OutputRoute;
import org.jspecify.annotations.Nullable;

/// Writes what one session gives for one input route. The two modes differ in where routes begin
/// and end, and in when they are published.
abstract sealed class TranslationWriter permits LiveTranslationWriter, TurnTranslationWriter {
  /// The input's Opus packets, for history.
  final RecentAudio heard = new RecentAudio();

  final Publisher publisher;
  final SubtitleTrack source = new SubtitleTrack();
  private final @Nullable OutputFramer speech;
  final SubtitleTrack translated = new SubtitleTrack();

  TranslationWriter(Publisher publisher, @Nullable AudioFormat speechFormat) {
    this.publisher = publisher;
    speech = speechFormat == null ? null : new OutputFramer(speechFormat);
  }

  /// Writes the event's data, and then tells [#passed].
  final void write(AstResponse event) {
    switch (event.event) {
      case AstResponse.SOURCE_START -> source.start();
      case AstResponse.SOURCE -> source.piece(event.text, this::transcript);
      case AstResponse.SOURCE_END -> source.end(event.text, this::transcript);
      case AstResponse.TRANSLATION_START -> translated.start();
      case AstResponse.TRANSLATION -> translated.piece(event.text, this::response);
      case AstResponse.TRANSLATION_END -> translated.end(event.text, this::response);
      case AstResponse.SPEECH_START, AstResponse.SPEECH, AstResponse.SPEECH_END -> speak(event);
      default -> {}
    }
    passed(event);
  }

  /// Each sentence is an Ogg stream of its own, whose last bytes may come with its end.
  private void speak(AstResponse event) {
    if (speech == null) {
      return;
    }
    if (event.event == AstResponse.SPEECH_START) {
      speech.reset();
    }
    if (event.data.length > 0) {
      speech.push(event.data, response());
    }
    if (event.event == AstResponse.SPEECH_END) {
      speech.reset();
    }
  }

  final boolean speaks() {
    return speech != null;
  }

  abstract OutputRoute transcript();

  abstract OutputRoute response();

  /// The place for boundaries that follow an event.
  void passed(AstResponse event) {}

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
