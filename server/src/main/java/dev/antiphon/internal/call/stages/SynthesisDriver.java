package dev.antiphon.internal.call.stages;

import dev.antiphon.internal.audio.out.Playback;
import dev.antiphon.internal.audio.out.Utterance;
import dev.antiphon.internal.call.core.Effect;
import dev.antiphon.internal.call.core.Input;
import dev.antiphon.internal.call.runtime.CallResources;
import dev.antiphon.internal.call.runtime.Inbox;
import dev.antiphon.media.Scope;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.internal.session.Failure;
import dev.antiphon.providers.internal.session.SynthesisSession;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/// Runs one call's synthesis attempts on its [SynthesisSession]: passes on each message's
/// sentences, and hands their speech to playback.
///
/// **Threads.** The call thread's. Playback pulls the speech and the captions.
final class SynthesisDriver {
  private final Inbox inbox;
  private final Playback playback;
  private final CurrentSession<Voice, SynthesisSession> session;

  /// By attempt. One that failed to start is absent.
  private final Map<Long, Attempt> attempts = new HashMap<>();

  private record Voice(String name, double speed) {}

  /// The core keeps two sentences ahead of playback, so there are never more captions.
  private record Attempt(SegmentSynthesis synthesis, Queue<String> captions) {}

  SynthesisDriver(CallResources call, Synthesizer synthesizer) {
    inbox = call.inbox();
    playback = call.playback();
    session =
        new CurrentSession<>(
            call.scope(),
            (voice, scope) ->
                SynthesisSession.open(synthesizer.withVoice(voice.name(), voice.speed()), scope));
  }

  void prepare(String voice, double speed) {
    session.prepare(new Voice(voice, speed));
  }

  void start(Effect.StartSynthesis start, Scope scope) {
    try {
      var synthesis =
          new SegmentSynthesis(session.get(new Voice(start.voice(), start.speed()), scope), scope);
      attempts.put(start.attempt(), new Attempt(synthesis, new ConcurrentLinkedQueue<>()));
    } catch (RuntimeException e) {
      inbox.post(new Input.Failed(start.attempt(), Failure.of(e)));
    }
  }

  void say(Effect.Synthesize sentence) {
    Attempt running = attempts.get(sentence.attempt());
    if (running != null) {
      running.captions().add(sentence.written());
      running.synthesis().say(sentence.spoken());
    }
  }

  void endText(long attempt) {
    Attempt running = attempts.get(attempt);
    if (running != null) {
      running.synthesis().end();
    }
  }

  void play(Effect.Play play) {
    if (attempts.get(play.attempt()) instanceof Attempt(var synthesis, var captions)) {
      playback.play(new Utterance(play, synthesis.speech(), captions::poll, inbox::post));
    }
  }

  void forget(long attempt) {
    attempts.remove(attempt);
  }
}
