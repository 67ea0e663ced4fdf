package dev.antiphon.media.internal.codec;

class ConcentusTest extends OpusSuite {
  @Override
  OpusCodec codec() {
    return OpusCodec.concentus();
  }
}
