package dev.antiphon.providers.internal.doubao.ast;

import com.google.protobuf.CodedInputStream;
import dev.antiphon.providers.internal.doubao.BadMessageException;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/// A decoded `TranslateResponse`, with its nested messages flattened. An absent field is 0 or
/// empty.
final class AstResponse {
  static final int SESSION_STARTED = 150;
  static final int SESSION_CANCELED = 151;
  static final int SESSION_FINISHED = 152;
  static final int SESSION_FAILED = 153;
  static final int USAGE = 154;
  static final int SPEECH_START = 350;
  static final int SPEECH_END = 351;
  static final int SPEECH = 352;
  static final int SOURCE_START = 650;
  static final int SOURCE = 651;
  static final int SOURCE_END = 652;
  static final int TRANSLATION_START = 653;
  static final int TRANSLATION = 654;
  static final int TRANSLATION_END = 655;

  private static final int SUCCESS = 20_000_000;

  // The wire types. A tag is a field's number above one of these.
  private static final int VARINT = 0;
  private static final int SIZED = 2;
  private static final int FLOAT = 5;

  int event;
  byte[] data = new byte[0];
  String text = "";
  int startMillis;
  int endMillis;
  int status;
  String message = "";
  long billedMillis;

  /// Quantities by unit, such as `input_audio_tokens`.
  final Map<String, Float> billed = new HashMap<>();

  private String unit = "";
  private float quantity;

  private interface Field {
    void read(CodedInputStream in, int tag) throws IOException;
  }

  private AstResponse() {}

  static AstResponse decode(byte[] message) throws BadMessageException {
    var response = new AstResponse();
    try {
      fields(message, response::top);
    } catch (IOException e) {
      throw new BadMessageException("a damaged protobuf message of " + message.length + " bytes");
    }
    return response;
  }

  /// Any event can carry a failing status, and two fail the session even without one.
  boolean isFailure() {
    return (status != 0 && status != SUCCESS)
        || event == SESSION_CANCELED
        || event == SESSION_FAILED;
  }

  /// The failing status, or empty.
  String failureCode() {
    return status == 0 || status == SUCCESS ? "" : Integer.toString(status);
  }

  private static void fields(byte[] message, Field field) throws IOException {
    CodedInputStream in = CodedInputStream.newInstance(message);
    for (int tag; (tag = in.readTag()) != 0; ) {
      field.read(in, tag);
    }
  }

  private void top(CodedInputStream in, int tag) throws IOException {
    switch (tag) {
      case 1 << 3 | SIZED -> fields(in.readByteArray(), this::meta);
      case 2 << 3 | VARINT -> event = in.readInt32();
      case 3 << 3 | SIZED -> data = in.readByteArray();
      case 4 << 3 | SIZED -> text = in.readString();
      case 5 << 3 | VARINT -> startMillis = in.readInt32();
      case 6 << 3 | VARINT -> endMillis = in.readInt32();
      default -> in.skipField(tag);
    }
  }

  private void meta(CodedInputStream in, int tag) throws IOException {
    switch (tag) {
      case 3 << 3 | VARINT -> status = in.readInt32();
      case 4 << 3 | SIZED -> message = in.readString();
      case 5 << 3 | SIZED -> fields(in.readByteArray(), this::billing);
      default -> in.skipField(tag);
    }
  }

  private void billing(CodedInputStream in, int tag) throws IOException {
    switch (tag) {
      case 1 << 3 | SIZED -> {
        unit = "";
        quantity = 0;
        fields(in.readByteArray(), this::billingItem);
        billed.merge(unit, quantity, Float::sum);
      }
      case 2 << 3 | VARINT -> billedMillis = in.readInt64();
      default -> in.skipField(tag);
    }
  }

  private void billingItem(CodedInputStream in, int tag) throws IOException {
    switch (tag) {
      case 1 << 3 | SIZED -> unit = in.readString();
      case 2 << 3 | FLOAT -> quantity = in.readFloat();
      default -> in.skipField(tag);
    }
  }
}
