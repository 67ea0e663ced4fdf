package dev.antiphon.providers.testing.doubao;

import java.util.function.Consumer;
import java.util.function.Predicate;

/// Something that goes wrong on one connection. It is applied before the request is answered; give
/// it to [DoubaoSimulator#next] or [DoubaoSimulator#always].
///
/// The timed faults take an action, such as `Session::kill`, `Session::stopReading`,
/// `Session::closeNormally` or `s -> s.fail(Refusal.PACKET_TIMEOUT)`, and run it once.
@FunctionalInterface
public interface Fault {
  void applyTo(Session session);

  default Fault and(Fault other) {
    return session -> {
      applyTo(session);
      other.applyTo(session);
    };
  }

  /// Lets a connection by, so that a fault queued after it strikes a later one.
  static Fault none() {
    return _ -> {};
  }

  /// The session starts, and then says only what the test has it say. Left alone, it is a provider
  /// that accepts work and sends nothing.
  static Fault manual() {
    return session -> session.manual = true;
  }

  /// Answers the upgrade, or the TTS request, with an HTTP error.
  static Fault refuseUpgrade(Refusal refusal) {
    return session -> session.upgradeRefusal = refusal;
  }

  /// Answers the request to start a session with an error.
  static Fault refuseStart(Refusal refusal) {
    return session -> session.startRefusal = refusal;
  }

  /// Leaves the request to start a session unanswered until [Session#confirmStart].
  static Fault holdStart() {
    return session -> session.startHeld = true;
  }

  /// Accepts the upgrade and closes with 1000 at once.
  static Fault closeAtOnce() {
    return when(_ -> true, Session::closeNormally);
  }

  /// Never answers a close frame, nor the protocol's own request to finish.
  static Fault ignoreClose() {
    return session -> session.ignoresClose = true;
  }

  /// Compresses ASR's and Dialogue's frames though the client did not.
  static Fault gzip() {
    return session -> session.gzip = true;
  }

  /// Just after the session is confirmed; for TTS, before any of the response.
  static Fault onStart(Consumer<Session> action) {
    return when(Session::isStarted, action);
  }

  /// When a client event of this name arrives, before the service acts on it.
  static Fault onEvent(String name, Consumer<Session> action) {
    return when(session -> session.lastEvent.equals(name), action);
  }

  static Fault afterHearing(int millis, Consumer<Session> action) {
    return when(session -> session.audioMillis() >= millis, action);
  }

  /// Audio goes out in blocks of 200 ms; [Answer#cutAt] is exact.
  static Fault afterSpeaking(int millis, Consumer<Session> action) {
    return when(session -> session.spokenMillis() >= millis, action);
  }

  private static Fault when(Predicate<Session> due, Consumer<Session> action) {
    return session -> session.triggers.add(new Session.Trigger(due, action));
  }
}
