package dev.antiphon.internal.cli;

import dev.antiphon.internal.assembly.Providers;
import dev.antiphon.internal.cli.dial.SampleFile;
import dev.antiphon.internal.cli.dial.SpeechClip;
import dev.antiphon.internal.cli.dial.SpeechFinder;
import dev.antiphon.internal.vendor.TrialRequests;
import dev.antiphon.media.StreamException;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.media.internal.codec.AudioFiles;
import dev.antiphon.media.internal.codec.BadAudioException;
import dev.antiphon.providers.internal.vad.VoiceModel;
import java.io.IOException;
import java.nio.ShortBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// The caller's side of a call, in order. Everything is checked before the first word is sent.
final class CallScript {
  private static final int MAX_TEXT_CHARS = 2_000;

  /// One turn, under the name by which messages refer to it.
  record Entry(String name, SpeechClip clip) {}

  /// A recording or, if `recording` is null, text that is yet to be spoken.
  private record Source(String name, String text, @Nullable ShortBuffer recording) {}

  private final List<Source> sources = new ArrayList<>();
  private final List<String> problems;

  /// Whatever is wrong with a part is added to `problems`.
  CallScript(List<String> problems) {
    this.problems = problems;
  }

  /// @throws IOException if there is nowhere to keep its samples
  void addFile(Path file) throws IOException {
    var recording = new SampleFile();
    try (recording) {
      AudioFiles.decode(file, SpeechClip.RATE, recording);
      sources.add(new Source(file.toString(), "", recording.samples()));
    } catch (BadAudioException e) {
      problems.add(String.valueOf(e.getMessage()));
    } catch (NoSuchFileException _) {
      problems.add(file + ": No such file");
    } catch (AccessDeniedException _) {
      problems.add(file + ": Permission denied");
    } catch (IOException e) {
      problems.add(file + ": " + e.getMessage());
    }
  }

  void addText(String text) {
    if (text.isBlank() || text.length() > MAX_TEXT_CHARS) {
      problems.add("--say takes from 1 to " + MAX_TEXT_CHARS + " characters");
    } else {
      sources.add(new Source('"' + Terminal.oneLine(text) + '"', text, null));
    }
  }

  /// Speaks the texts and finds the speech in every part.
  ///
  /// @throws BadInputException if a part holds none
  List<Entry> prepare(Providers providers) throws InterruptedException {
    var entries = new ArrayList<Entry>();
    try (VoiceModel model = providers.audio().newVoiceModel()) {
      for (Source source : sources) {
        ShortBuffer samples = source.recording();
        String ifSilent = "No speech was found in this recording";
        if (samples == null) {
          samples = ShortBuffer.wrap(speak(providers.localVoice().create(), source.text()));
          ifSilent = "--say takes English words; give other speech as a recording";
        }
        Optional<SpeechClip> found = new SpeechFinder(model).find(samples);
        if (found.isPresent()) {
          entries.add(new Entry(source.name(), found.get()));
        } else {
          problems.add(source.name() + ": " + ifSilent);
        }
      }
    }
    BadInputException.throwIfAny(problems);
    return entries;
  }

  private static short[] speak(Synthesizer voice, String text) throws InterruptedException {
    try {
      return TrialRequests.speakText(voice, text, SpeechClip.RATE, Duration.ofMinutes(5));
    } catch (StreamException e) {
      if (e.failure().code().equals("unsupported_language")) {
        return new short[0];
      }
      throw e;
    }
  }
}
