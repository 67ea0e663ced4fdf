package dev.antiphon.providers.internal.vad;

import dev.antiphon.providers.internal.vad.SileroFile.Parameters;

/// The bundled model's weights, laid out for the kernels. They never change, so threads share them.
final class SileroWeights {
  final float[] taper;
  final FirstEncoderLayer first;
  final EncoderLayer second;
  final EncoderLayer third;
  final EncoderLayer fourth;
  final Matrix gatesFromEncoder;
  final Matrix gatesFromState;
  final float[] gateBias;
  final Parameters decoder;

  SileroWeights(SileroFile file) {
    taper = Spectrum.taperOf(file.fourierBasis());
    first = new FirstEncoderLayer(file.encoder(0));
    second = new EncoderLayer(file.encoder(1), 2);
    third = new EncoderLayer(file.encoder(2), 2);
    fourth = new EncoderLayer(file.encoder(3), 1);
    Parameters fromEncoder = file.gatesFromEncoder();
    Parameters fromState = file.gatesFromState();
    gatesFromEncoder = new Matrix(Lstm.forTanh(fromEncoder.weights()), Lstm.GATES);
    gatesFromState = new Matrix(Lstm.forTanh(fromState.weights()), Lstm.GATES);
    gateBias = fromEncoder.bias();
    for (int i = 0; i < gateBias.length; i++) {
      gateBias[i] += fromState.bias()[i];
    }
    Lstm.forTanh(gateBias);
    decoder = file.decoder();
  }
}
