package dev.antiphon.providers.testing.doubao;

import io.github.jaredmdobson.concentus.OpusDecoder;
import io.github.jaredmdobson.concentus.OpusException;
import io.github.jaredmdobson.concentus.OpusPacketInfo;
import java.util.Arrays;
import java.util.List;

/// Finds utterances in a session's audio, and has the script put words to them. Time is measured in
/// audio received, as at the service. Only the connection's reader calls it.
final class Ear {
  static final int RATE = 16_000;
  static final int SAMPLES_PER_MILLI = 16;
  static final int NEVER = Integer.MAX_VALUE;

  private static final int WINDOW = 320;
  private static final int MAX_SAMPLES = 300 * RATE;
  private static final int FIRST_GUESS_WINDOWS = 3;
  private static final int WINDOWS_PER_GUESS = 10;

  /// Hears nothing of an utterance that has no words.
  interface Listener {
    void began(Heard heard);

    /// The whole hypothesis so far, which may repeat the one before.
    void guessed(Heard heard, String text);

    void ended(Heard heard, String text);
  }

  private final Session session;
  private final Listener listener;
  private final int endMillis;
  private final short[] window = new short[WINDOW];
  private final short[] wide = new short[3 * WINDOW];
  private OpusDecoder decoder;
  private int filled;
  private int positionMillis;

  private short[] utterance;
  private int number;
  private int startMillis;
  private int length;
  private int loudLength;
  private int loudWindows;
  private int quietMillis;
  private boolean announced;

  Ear(Session session, int endMillis, Listener listener) {
    int override = session.script.endOfSpeechMillis;
    this.session = session;
    this.endMillis = override > 0 && endMillis != NEVER ? override : endMillis;
    this.listener = listener;
  }

  static int checkPcm(byte[] pcm, int channels, int maxMillis) {
    Refused.unless(pcm.length > 0, Refusal.EMPTY_AUDIO);
    Refused.unless(pcm.length % (2 * channels) == 0, Refused.BAD_AUDIO, "a packet splits a sample");
    int samples = pcm.length / 2 / channels;
    if (samples > maxMillis * SAMPLES_PER_MILLI) {
      throw new Refused(
          Refused.BAD_REQUEST, "single request size too large: over " + maxMillis + " ms of audio");
    }
    return samples;
  }

  static int checkOpus(byte[] packet) {
    Refused.unless(packet.length > 0, Refusal.EMPTY_AUDIO);
    Refused.unless(
        OpusPacketInfo.getNumSamples(packet, 0, packet.length, RATE) == WINDOW
            && (packet[0] & 4) == 0,
        Refused.BAD_AUDIO,
        "speech_opus takes one bare mono packet of 20 ms");
    return WINDOW;
  }

  /// Listens to the first channel.
  void pcm(byte[] pcm, int channels) {
    for (int at = 0; at < pcm.length; at += 2 * channels) {
      window[filled++] = (short) ((pcm[at] & 0xff) | pcm[at + 1] << 8);
      if (filled == WINDOW) {
        filled = 0;
        listen();
      }
    }
  }

  void opus(byte[] packet) {
    try {
      if (decoder == null) {
        decoder =
            new OpusDecoder(3 * RATE, 1); // At lower rates it turns hybrid packets to silence.;
      }
      decoder.decode(packet, 0, packet.length, wide, 0, wide.length, false);
      for (int i = 0; i < WINDOW; i++) {
        window[i] = (short) ((wide[3 * i] + wide[3 * i + 1] + wide[3 * i + 2]) / 3);
      }
    } catch (OpusException e) {
      throw new Refused(Refused.BAD_AUDIO, "undecodable Opus: " + e.getMessage());
    }
    listen();
  }

  /// How long it has been since anything was loud.
  int quietMillis() {
    return quietMillis;
  }

  /// Ends the open utterance, and tells whether there was one with words.
  boolean end() {
    if (utterance == null) {
      return false;
    }
    Heard heard = heard(true);
    utterance = null;
    session.record(heard);
    String text = session.isManual() ? "" : session.script.transcript.apply(heard);
    if (!announced && text.isEmpty()) {
      return false;
    }
    announce(heard);
    listener.ended(heard, text);
    return true;
  }

  private void listen() {
    boolean loud = Tones.isLoud(window, 0, WINDOW);
    if (loud && utterance == null) {
      utterance = new short[RATE];
      number = session.script.utterances.getAndIncrement();
      startMillis = positionMillis;
      length = 0;
      loudWindows = 0;
      announced = false;
    }
    positionMillis += 20;
    quietMillis = loud ? 0 : quietMillis + 20;
    if (utterance == null) {
      return;
    }
    keepWindow();
    if (loud) {
      loudLength = length;
      if (++loudWindows % WINDOWS_PER_GUESS == FIRST_GUESS_WINDOWS && !session.isManual()) {
        guess();
      }
    } else if (quietMillis >= endMillis) {
      end();
    }
  }

  private void keepWindow() {
    if (length < MAX_SAMPLES) {
      if (length == utterance.length) {
        utterance = Arrays.copyOf(utterance, 2 * length);
      }
      System.arraycopy(window, 0, utterance, length, WINDOW);
      length += WINDOW;
    }
  }

  private void guess() {
    Heard heard = heard(false);
    List<String> words = Script.words(session.script.transcript.apply(heard));
    if (!words.isEmpty()) {
      announce(heard);
      int count = Math.min(words.size(), 1 + loudWindows / WINDOWS_PER_GUESS);
      listener.guessed(heard, String.join("", words.subList(0, count)));
    }
  }

  private void announce(Heard heard) {
    if (!announced) {
      announced = true;
      listener.began(heard);
    }
  }

  private Heard heard(boolean complete) {
    return new Heard(number, utterance, loudLength, startMillis, complete);
  }
}
