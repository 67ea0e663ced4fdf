package dev.antiphon.turns;

import dev.antiphon.Antiphon;
import dev.antiphon.agent.Agent;
import dev.antiphon.agent.Prompt;
import dev.antiphon.agent.Reply;
import dev.antiphon.media.AudioFormat;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.testing.Background;
import dev.antiphon.providers.internal.speech.SegmentSynthesizer;
import dev.antiphon.turn.TurnCoordinator;
import dev.antiphon.turn.internal.replay.TurnRecording;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// A whole server with the coordinator, the local classifiers and the real voice detector, which
/// records its calls. Replies are recordings of the local voice, so their samples are known.
final class Stage implements AutoCloseable {
  /// About five seconds.
  static final List<String> STORY =
      List.of("A miller lived beside the river.", "Every morning he carried flour into town.");

  static final String ANSWER = "Very well.";
  static final String FAREWELL = "Farewell.";

  /// Requests for the story once, and for more of it than anyone hears out.
  static final String TELL_STORY = "Tell me a story.";

  static final String TELL_ENDLESS_STORY = "Tell me a long story.";

  private static final Map<String, Sound> SENTENCES = new HashMap<>();

  private final Path recordings;
  private final Antiphon server;

  /// @param agents answer whatever is not a request for a story
  Stage(Recognizer recognizer, Path recordings, Agent.Factory agents) throws InterruptedException {
    this.recordings = recordings;
    for (String text : List.of(STORY.get(0), STORY.get(1), ANSWER, FAREWELL)) {
      sentence(text);
    }
    server =
        Antiphon.builder()
            .port(0)
            .turnManager(TurnCoordinator.builder().recordTo(recordings).build())
            .recognizer(recognizer)
            .synthesizer(
                new SegmentSynthesizer(
                    (text, _, out) ->
                        out.audio(AudioFormat.pcm(Sound.RATE), sentence(text.strip()).bytes()),
                    500))
            .agent(agents)
            .start();
  }

  /// Tells the story if it is asked for, and gives [#ANSWER] to anything else.
  static void respond(Prompt prompt, Reply reply) throws InterruptedException {
    String story = String.join(" ", STORY) + " ";
    reply.say(
        switch (prompt.userText()) {
          case TELL_STORY -> story;
          case TELL_ENDLESS_STORY -> story.repeat(10);
          default -> ANSWER;
        });
  }

  static synchronized Sound sentence(String text) throws InterruptedException {
    if (!SENTENCES.containsKey(text)) {
      SENTENCES.put(text, Sound.spoken(text));
    }
    return SENTENCES.get(text);
  }

  static byte[] storyAudio() throws InterruptedException {
    var audio = new ByteArrayOutputStream();
    for (String text : STORY) {
      audio.writeBytes(sentence(text).bytes());
    }
    return audio.toByteArray();
  }

  LiveCaller call(LiveCaller.Protocol protocol) {
    return new LiveCaller(server.port(), protocol);
  }

  /// Ends the call, and waits for its recording to be whole.
  TurnRecording hangUp(LiveCaller caller) throws IOException, InterruptedException {
    caller.close();
    long deadline = Background.deadline();
    while (true) {
      try {
        return TurnRecording.read(recordings.resolve(caller.callId + ".turns"));
      } catch (IOException e) {
        if (System.nanoTime() > deadline) {
          throw e;
        }
        Thread.sleep(20);
      }
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
