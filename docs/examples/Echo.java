import dev.antiphon.Antiphon;
import dev.antiphon.agent.Agent;

void main() throws InterruptedException {
  Agent echo = (prompt, reply) -> reply.say("You said: " + prompt.userText());
  try (var server = Antiphon.builder().fromEnvironment().agent(call -> echo).start()) {
    IO.println("Listening on " + server.uri());
    server.awaitShutdown();
  }
}
