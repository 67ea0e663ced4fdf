package dev.antiphon.internal.assembly;

import dev.antiphon.internal.vendor.Vendor;
import dev.antiphon.internal.vendor.classifier.ClassifierVendor;
import dev.antiphon.internal.vendor.doubao.DoubaoVendor;
import dev.antiphon.internal.vendor.local.LocalVendor;
import dev.antiphon.internal.vendor.openai.OpenAiCompatibleVendor;
import dev.antiphon.internal.vendor.streaming.CartesiaVendor;
import dev.antiphon.internal.vendor.streaming.DeepgramVendor;
import dev.antiphon.internal.vendor.streaming.ElevenLabsVendor;
import java.util.List;

/// The one list of vendors. Messages name their providers in this order.
public final class Vendors {
  private Vendors() {}

  /// New instances, for one server or command.
  public static List<Vendor> all() {
    return List.of(
        new LocalVendor(),
        new DoubaoVendor(),
        new OpenAiCompatibleVendor(),
        new DeepgramVendor(),
        new CartesiaVendor(),
        new ElevenLabsVendor(),
        new ClassifierVendor());
  }
}
