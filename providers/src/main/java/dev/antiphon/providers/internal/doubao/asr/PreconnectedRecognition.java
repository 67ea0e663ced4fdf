package dev.antiphon.providers.internal.doubao.asr;

import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Scope;
import dev.antiphon.providers.internal.doubao.SpareKeeper;
import dev.antiphon.providers.internal.session.AudioSource;
import dev.antiphon.providers.internal.session.RecognitionSession;
import dev.antiphon.providers.internal.transform.EventLoop;

/// A call's recognitions, each a transform that finds its connection already open.
public final class PreconnectedRecognition implements RecognitionSession {
  private final SpareKeeper spares;
  private final RecognitionSession transforms;

  private PreconnectedRecognition(AsrConfig config, Scope call) {
    spares = new SpareKeeper(config.account, config.service(), config.model, call);
    transforms = transforms(config.with(c -> c.spares = spares), call);
  }

  /// An account that pays for parallel streams gets no spare connections, which might use them up.
  public static RecognitionSession open(AsrConfig config, Scope call) {
    return config.model.endsWith(".concurrent")
        ? transforms(config, call)
        : new PreconnectedRecognition(config, call);
  }

  private static RecognitionSession transforms(AsrConfig config, Scope call) {
    Recognizer plain =
        (scope, input) ->
            EventLoop.start("doubao-asr", scope, input, loop -> new AsrTransform(loop, config));
    return RecognitionSession.open(plain, call);
  }

  @Override
  public String recognize(String id, AudioSource audio, Scope attempt, Listener listener)
      throws InterruptedException {
    spares.busy();
    try {
      return transforms.recognize(id, audio, attempt, listener);
    } finally {
      spares.idle();
    }
  }
}
