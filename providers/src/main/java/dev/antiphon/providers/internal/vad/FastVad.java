package dev.antiphon.providers.internal.vad;

import com.sun.management.HotSpotDiagnosticMXBean;
import dev.antiphon.media.internal.vector.Lanes;
import java.lang.management.ManagementFactory;
import java.util.Optional;

/// Makes the bundled Silero model on the Vector API, where this JVM can run that quickly.
///
/// This class itself loads without the incubator module. Any thread may call it.
public final class FastVad {
  private static final String MODULE = "jdk.incubator.vector";

  /// Read and warmed once, on first use.
  private static final class Shared {
    static final SileroWeights WEIGHTS = new SileroWeights(new SileroFile());
    static final boolean COMPILED = SileroWarmUp.of(WEIGHTS);
  }

  private FastVad() {}

  /// Why [#open] may not be called, in words for the user. Without fused multiply-adds or the C2
  /// compiler, the Vector API is hundreds of times slower. The first call that gets past those
  /// waits until the model is compiled.
  public static Optional<String> obstacle() {
    String busy = "start when the machine is less busy, so that Java can compile it";
    return obstacleInJvm().or(() -> Shared.COMPILED ? Optional.empty() : Optional.of(busy));
  }

  /// Whether it is worth waiting for [#obstacle].
  public static boolean suitsThisJvm() {
    return obstacleInJvm().isEmpty();
  }

  private static Optional<String> obstacleInJvm() {
    if (ModuleLayer.boot().findModule(MODULE).isEmpty()) {
      return Optional.of("start Java with --add-modules " + MODULE);
    }
    var vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
    if (!vm.getVMOption("UseFMA").getValue().equals("true") || Lanes.LANES < SileroFile.FRAMES) {
      return Optional.of("use a processor with FMA and 128-bit vectors");
    }
    if (!vm.getVMOption("UseCompiler").getValue().equals("true")
        || !vm.getVMOption("TieredStopAtLevel").getValue().equals("4")) {
      return Optional.of("let Java use its C2 compiler");
    }
    return Optional.empty();
  }

  /// A new instance.
  public static VoiceModel open() {
    return new VectorSilero(Shared.WEIGHTS);
  }
}
