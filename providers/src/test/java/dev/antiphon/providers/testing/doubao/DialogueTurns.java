package dev.antiphon.providers.testing.doubao;

import com.fasterxml.jackson.databind.JsonNode;

/// How a Dialogue session takes turns when no test is steering it. Only the reader calls it.
///
/// Odd and even turns differ wherever the service is known to vary: whether ChatEnded or TTSEnded
/// comes first, whether a sentence's start has its text, and whether an interrupted reply is
/// closed.
final class DialogueTurns implements Ear.Listener {
  private final DialogueSession session;
  private final Playout playout;
  private final Ear ear;
  private final boolean pushToTalk;
  private final boolean speaks;
  private int turn;
  private boolean wedged;
  private boolean released;
  private boolean cutBySpeech;

  DialogueTurns(DialogueSession session, JsonNode config, boolean pushToTalk) {
    this.session = session;
    this.pushToTalk = pushToTalk;
    playout = new Playout(session);
    int window = config.at("/asr/extra/end_smooth_window_ms").asInt(1500);
    ear = new Ear(session, pushToTalk ? Ear.NEVER : window, this);
    speaks = !config.at("/dialog/extra/output_modalities").toString().equals("[\"text\"]");
  }

  void hear(byte[] packet, boolean opus) {
    released = false;
    if (wedged) {
      return;
    }
    if (opus) {
      ear.opus(packet);
    } else {
      ear.pcm(packet, 1);
    }
  }

  /// EndASR. After a turn with no speech, the session takes no other.
  void release() {
    Refused.unless(!(wedged && released), Refused.BAD_REQUEST, "a repeated EndASR");
    released = true;
    if (!wedged && !ear.end() && !session.isManual()) {
      wedged = true;
      session.asrEnded();
    }
  }

  void interrupt() {
    playout.interrupt(() -> {});
  }

  /// One that answers a barge-in is about the reply that was cut. The service takes far longer over
  /// the next reply than this does, so there the two never cross.
  void clientInterrupt() {
    if (!cutBySpeech) {
      interrupt();
    }
    cutBySpeech = false;
  }

  void ask(String text) {
    if (!wedged && !session.isManual()) {
      playout.interrupt(() -> session.queryConfirmed(++turn));
      answer(text);
    }
  }

  /// SayHello, answered with speech alone.
  void recite(String text) {
    if (!session.isManual()) {
      int spoken = ++turn;
      playout.start(
          plan -> {
            plan.add(() -> session.sentenceStart(spoken, ""));
            plan.addAudio(session.script.speech.apply(text));
            plan.add(() -> session.sentenceEnd(spoken).ttsEnded(spoken));
          });
    }
  }

  @Override
  public void began(Heard heard) {
    turn++;
    if (pushToTalk) {
      session.asrInfo(turn);
    } else {
      cutBySpeech = playout.interrupt(() -> session.asrInfo(turn));
    }
  }

  @Override
  public void guessed(Heard heard, String text) {
    session.hypothesis(text, true);
  }

  @Override
  public void ended(Heard heard, String text) {
    session.hypothesis(text, false).asrEnded();
    if (text.isEmpty()) {
      wedged = pushToTalk;
    } else {
      answer(text);
    }
  }

  private void answer(String question) {
    Refused.unless(DialogueRules.hasSpeaker(session.config()), Refusal.INVALID_SPEAKER);
    int answered = turn;
    playout.start(plan -> plan(plan, answered, session.script.reply.apply(question)));
  }

  private void plan(Plan plan, int answered, Answer answer) {
    plan.addText(answer.text, piece -> session.chat(answered, piece));
    if (!speaks) {
      plan.add(() -> session.usage().chatEnded(answered));
      return;
    }
    boolean odd = answered % 2 == 1;
    plan.add(() -> session.sentenceStart(answered, odd ? answer.text : ""));
    if (odd) {
      plan.add(() -> session.chatEnded(answered));
      plan.endLateWith(() -> session.ttsEnded(answered));
    }
    plan.addAudio(answer);
    plan.add(() -> session.usage().sentenceEnd(answered).ttsEnded(answered));
    if (!odd) {
      plan.add(() -> session.chatEnded(answered));
    }
  }
}
