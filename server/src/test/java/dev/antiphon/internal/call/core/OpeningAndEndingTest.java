package dev.antiphon.internal.call.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.Command;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The greeting, what an agent chooses for its call, silence, and the end of a call.
class OpeningAndEndingTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          an interrupted greeting is remembered as far as it was heard \
            | 0 greet "Welcome. This part is long.", 1500 say "Hi." \
            | 2600 ask cut:"Welcome." "Hi."
          the agent's greeting replaces the server's \
            | agent-greets "Hello.", 0 greet "Welcome." \
            | done#1 completed "Hello.", no ask
          an agent may silence the greeting \
            | agent-greets "", 0 greet "Welcome." \
            | no created
          an agent that turns a caller away says its greeting first \
            | telephone, agent-greets "We are closed.", agent-turns-away \
            | 1101 end agent_hung_up, heard "We are closed."
          unless the dialect has no greetings \
            | agent-greets "We are closed.", agent-turns-away \
            | 0 end agent_hung_up, no created
          that caller gets no answer by asking or interrupting \
            | telephone, agent-greets "We are closed.", agent-turns-away, 200 respond, \
              300 say "But why?" \
            | 0 created#1, 396 end agent_hung_up, no ask
          """)
  void theCallBegins(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          the agent is prompted after each reply \
            | idle-timeout 2000, agent "Hello?", 0 respond, 5000 hang-up \
            | 0 ask, 3101 idle-timeout, 3101 committed, 3101 ask reply:"Hello?" note
          but not before the first \
            | idle-timeout 2000 \
            | no idle-timeout
          a sound starts the time anew \
            | idle-timeout 2000, agent "Hello?", 0 respond, 2000 noise, 6000 hang-up \
            | 5100 idle-timeout
          the idle limit ends the call despite the prompts \
            | idle-timeout 2000, idle-limit 5000, agent "Hello?", 0 respond \
            | idle-timeout, idle-timeout, end expired
          """)
  void theCallerIsSilent(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          an agent hangs up only after its goodbye has played \
            | agent hangs-up "Goodbye.", 0 respond \
            | 940 done#1 completed "Goodbye.", 1101 end agent_hung_up, heard "Goodbye."
          or after the client's report of that \
            | agent hangs-up "Goodbye.", 0 respond, 600 report #1 200, 1400 report #1 1000 \
            | 1400 end agent_hung_up
          which is waited for a second \
            | agent hangs-up "Goodbye.", 0 respond, 600 report #1 200 \
            | 2101 end agent_hung_up
          an interrupted goodbye keeps the call open \
            | agent hangs-up "Bye." / "Yes?", 0 respond, 500 say "Wait." \
            | done#1 interrupted "", done#2 completed "Yes?", no end
          a call ends at its length limit \
            | expiry 1500, agent "One. Two.", 0 respond \
            | 1500 end expired, heard "One."
          """)
  void theCallEnds(String name, String story, String expected) {
    Timeline.check(story, expected);
  }

  @Test
  void theAgentsInstructionsReplaceTheSessionsButNotOneResponsesOwn() {
    var call = new CallSimulator();
    var own = new CallDefaults("Summarise.", "").reply(CallSimulator.FORMAT);
    call.stages.choices = new AgentChoices("Speak French.", null, null, null);
    call.clock.at(5_000, () -> call.submit(new Command.Respond(own, false, null, null)));
    Timeline.run(call, "0 say \"Hi.\"");

    assertThat(call.effects(Effect.AskAgent.class))
        .map(ask -> ask.prompt().instructions())
        .containsExactly("Speak French.", "Summarise.");
  }
}
