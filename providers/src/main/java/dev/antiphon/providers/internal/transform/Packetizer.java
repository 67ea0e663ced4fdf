package dev.antiphon.providers.internal.transform;

import dev.antiphon.media.AudioFormat;

/// Turns input audio, one route at a time, into the packets that a provider takes.
interface Packetizer {

  /// Takes the next bytes of the route; of bare Opus, exactly one packet.
  ///
  /// @throws BadAudioException if they cannot be decoded
  void write(AudioFormat format, byte[] bytes, int offset, int length) throws InterruptedException;

  /// Emits what is left of the route. [#reset] follows.
  void finish() throws InterruptedException;

  /// Emits what waits to fill a packet, if packets may be short.
  default void flush() {}

  /// Drops what is left of the route, and frees its codecs.
  void reset();

  /// The format of the packets.
  AudioFormat format();

  long nanos(byte[] packet);

  /// A packet with nothing to hear.
  byte[] silence();
}
