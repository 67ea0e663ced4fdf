package dev.antiphon.internal.cascade;

import dev.antiphon.internal.call.CallContext;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.Pipeline;
import dev.antiphon.internal.hearing.PagePool;
import dev.antiphon.internal.hearing.VoiceDetector;
import dev.antiphon.media.internal.text.SentenceSplitter;

/// Opens a [Cascade] for each call, and owns the voice detector and the pages that they share.
public final class Cascades implements Pipeline.Factory, AutoCloseable {
  private final CascadeStages stages;
  private final VoiceDetector detector;
  private final PagePool pages = new PagePool();

  public Cascades(CascadeStages stages) {
    this.stages = stages;
    SentenceSplitter.load();
    // Fewer threads make larger batches, and detection takes well under half of a call's CPU.
    int threads = Math.clamp(Runtime.getRuntime().availableProcessors() / 2, 1, 16);
    detector = new VoiceDetector(stages.voiceModels(), threads);
  }

  @Override
  public Pipeline open(CallContext call, CallOptions options) {
    return new Cascade(call, options, stages, detector, pages);
  }

  @Override
  public boolean isLate() {
    return detector.isLate();
  }

  @Override
  public void close() {
    detector.close();
  }
}
