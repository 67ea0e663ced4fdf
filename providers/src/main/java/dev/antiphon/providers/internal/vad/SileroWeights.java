package dev.antiphon.providers.internal.vad;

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
  final float[] decoder;
  final float decoderBias;

  SileroWeights(SileroFile file) {
    taper = Spectrum.taperOf(file.tensor("stft.forward_basis_buffer"));
    first = new FirstEncoderLayer(encoder(file, 0, "weight"), encoder(file, 0, "bias"));
    second = new EncoderLayer(encoder(file, 1, "weight"), encoder(file, 1, "bias"), 2);
    third = new EncoderLayer(encoder(file, 2, "weight"), encoder(file, 2, "bias"), 2);
    fourth = new EncoderLayer(encoder(file, 3, "weight"), encoder(file, 3, "bias"), 1);
    gatesFromEncoder = new Matrix(gates(file, "weight_ih"), Lstm.GATES);
    gatesFromState = new Matrix(gates(file, "weight_hh"), Lstm.GATES);
    gateBias = gates(file, "bias_ih");
    float[] stateBias = gates(file, "bias_hh");
    for (int i = 0; i < gateBias.length; i++) {
      gateBias[i] += stateBias[i];
    }
    decoder = file.tensor("decoder.decoder.2.weight");
    decoderBias = file.tensor("decoder.decoder.2.bias")[0];
  }

  private static float[] encoder(SileroFile file, int layer, String part) {
    return file.tensor("encoder." + layer + ".reparam_conv." + part);
  }

  private static float[] gates(SileroFile file, String part) {
    return Lstm.forTanh(file.tensor("decoder.rnn." + part));
  }
}
