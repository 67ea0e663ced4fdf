package dev.antiphon.media;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.antiphon.media.AudioFormat.Encoding;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AudioFormatTest {
  @ParameterizedTest
  @CsvSource({
    "audio/pcm, PCM, 16000, 1",
    "AUDIO/L16 ; Channels = 2 ;RATE=\"8000\", PCM, 8000, 2",
    "audio/x-pcm;bitrate=1;rate=24000;, PCM, 24000, 1",
    "audio/PCMU, PCMU, 8000, 1",
    "audio/pcma, PCMA, 8000, 1",
    "audio/opus, OPUS, 48000, 1",
    "application/ogg; codecs=opus, OGG_OPUS, 48000, 1",
    "audio/x-mp3, MP3, 48000, 1",
    "audio/wave, WAV, 48000, 1"
  })
  void readsEverySpellingAndItsOwn(String type, Encoding encoding, int rate, int channels) {
    var format = new AudioFormat(encoding, rate, channels);
    assertThat(AudioFormat.parse(type)).isEqualTo(format);
    assertThat(AudioFormat.parse(format.toString())).isEqualTo(format);
  }

  @ParameterizedTest
  @CsvSource({
    "audio/flac, Unsupported audio type: audio/flac",
    "'', Unsupported audio type",
    "audio/pcm; rate=fast, rate is not a number: fast",
    "audio/pcm; rate=7999, 8000 to 192000",
    "audio/pcm; rate=192001, 8000 to 192000",
    "audio/pcm; channels=3, 1 or 2 channels"
  })
  void refusalsNameTheCause(String type, String cause) {
    assertThatThrownBy(() -> AudioFormat.parse(type))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }
}
