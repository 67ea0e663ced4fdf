package dev.antiphon.providers.doubao;

import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Transformer;
import dev.antiphon.providers.testing.doubao.DialogueSession;
import dev.antiphon.providers.testing.doubao.Service;
import dev.antiphon.providers.testing.doubao.Session;
import java.util.List;

class DialogueContractTest extends RealtimeContractSuite {
  @Override
  Service service() {
    return Service.DIALOGUE;
  }

  @Override
  Transformer adapter(AudioFormat.Encoding output) {
    return DoubaoDialogue.continuous(client).withOutput(output).withUsage(usage::add);
  }

  @Override
  void speechBegins(Session session, int turn) {
    ((DialogueSession) session).asrInfo(turn);
  }

  @Override
  void guesses(Session session, int turn, String text) {
    ((DialogueSession) session).hypothesis(text, true);
  }

  @Override
  void speechEnds(Session session, int turn, String text) {
    ((DialogueSession) session).hypothesis(text, false).asrEnded();
  }

  @Override
  void writes(Session session, int turn, String text) {
    ((DialogueSession) session).chat(turn, text);
  }

  @Override
  void endsText(Session session, int turn, String whole) {
    ((DialogueSession) session).chatEnded(turn);
  }

  @Override
  void startsAudio(Session session, int turn) {
    ((DialogueSession) session).sentenceStart(turn, "");
  }

  @Override
  void endsAudio(Session session, int turn) {
    ((DialogueSession) session).sentenceEnd(turn).ttsEnded(turn).usage();
  }

  @Override
  void bills(Session session) {
    ((DialogueSession) session).usage();
  }

  @Override
  List<byte[]> uploaded(Session session) {
    return session.packets();
  }

  @Override
  boolean reconnects() {
    return true;
  }
}
