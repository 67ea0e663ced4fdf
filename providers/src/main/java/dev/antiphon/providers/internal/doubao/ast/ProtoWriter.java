package dev.antiphon.providers.internal.doubao.ast;

import com.google.protobuf.CodedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/// Writes one protobuf message. As in proto3, a zero or an empty string is left out.
final class ProtoWriter {
  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final CodedOutputStream out = CodedOutputStream.newInstance(bytes, 64);

  private interface Field {
    void write() throws IOException;
  }

  ProtoWriter int32(int number, int value) {
    return value == 0 ? this : add(() -> out.writeInt32(number, value));
  }

  ProtoWriter string(int number, String value) {
    return value.isEmpty() ? this : add(() -> out.writeString(number, value));
  }

  /// An `optional bool`, which is written even if false.
  ProtoWriter presentBool(int number, boolean value) {
    return add(() -> out.writeBool(number, value));
  }

  ProtoWriter bytes(int number, byte[] value) {
    return add(() -> out.writeByteArray(number, value));
  }

  ProtoWriter message(int number, ProtoWriter value) {
    return bytes(number, value.toBytes());
  }

  byte[] toBytes() {
    add(out::flush);
    return bytes.toByteArray();
  }

  private ProtoWriter add(Field field) {
    try {
      field.write();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }
}
