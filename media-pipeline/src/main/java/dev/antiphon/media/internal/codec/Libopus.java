package dev.antiphon.media.internal.codec;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.List;

/// The C functions that [LibopusCodec] calls. The handles are constants, so that calls are compiled
/// inline and allocate nothing. The class fails to initialise if libopus is missing.
final class Libopus {
  private static final List<String> NAMES =
      List.of(
          "libopus.so.0",
          "libopus.so",
          "libopus.0.dylib",
          "/opt/homebrew/lib/libopus.0.dylib",
          "/usr/local/lib/libopus.0.dylib",
          "/opt/local/lib/libopus.0.dylib",
          "opus.dll");

  private static final Linker LINKER = Linker.nativeLinker();
  private static final SymbolLookup SYMBOLS = load().or(LINKER.defaultLookup());

  static final MethodHandle MALLOC = bind("malloc", ADDRESS, JAVA_LONG);
  static final MethodHandle FREE =
      LINKER.downcallHandle(SYMBOLS.findOrThrow("free"), FunctionDescriptor.ofVoid(ADDRESS));
  static final MethodHandle VERSION = bind("opus_get_version_string", ADDRESS);
  static final MethodHandle ENCODER_SIZE = bind("opus_encoder_get_size", JAVA_INT, JAVA_INT);
  static final MethodHandle ENCODER_INIT =
      bind("opus_encoder_init", JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT, JAVA_INT);
  static final MethodHandle ENCODER_SET =
      LINKER.downcallHandle(
          SYMBOLS.findOrThrow("opus_encoder_ctl"),
          FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT),
          Linker.Option.firstVariadicArg(2));
  static final MethodHandle ENCODE =
      bind("opus_encode", JAVA_INT, ADDRESS, ADDRESS, JAVA_INT, ADDRESS, JAVA_INT);
  static final MethodHandle DECODER_SIZE = bind("opus_decoder_get_size", JAVA_INT, JAVA_INT);
  static final MethodHandle DECODER_INIT =
      bind("opus_decoder_init", JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT);
  static final MethodHandle DECODE =
      bind("opus_decode", JAVA_INT, ADDRESS, ADDRESS, JAVA_INT, ADDRESS, JAVA_INT, JAVA_INT);

  private Libopus() {}

  private static SymbolLookup load() {
    var missing = new UnsatisfiedLinkError("libopus is not installed");
    for (String name : NAMES) {
      try {
        return SymbolLookup.libraryLookup(name, Arena.global());
      } catch (IllegalArgumentException e) {
        missing.addSuppressed(e);
      }
    }
    throw missing;
  }

  private static MethodHandle bind(String name, MemoryLayout result, MemoryLayout... arguments) {
    return LINKER.downcallHandle(
        SYMBOLS.findOrThrow(name), FunctionDescriptor.of(result, arguments));
  }

  /// For calls made once in a codec's life, where boxing does not matter.
  static Object call(MethodHandle function, Object... arguments) {
    try {
      return function.invokeWithArguments(arguments);
    } catch (Throwable e) {
      throw unexpected(e);
    }
  }

  /// A downcall throws no checked exception, though its handle declares one.
  static RuntimeException unexpected(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException e ? e : new IllegalStateException(thrown);
  }
}
