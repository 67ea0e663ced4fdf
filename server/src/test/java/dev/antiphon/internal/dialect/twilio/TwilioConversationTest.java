package dev.antiphon.internal.dialect.twilio;

import dev.antiphon.internal.call.CallDefaults;
import dev.antiphon.internal.call.admission.Calls;
import dev.antiphon.internal.transport.SocketServer;
import dev.antiphon.testing.ConversationSuite;
import dev.antiphon.testing.ScriptedParty;

class TwilioConversationTest extends ConversationSuite {
  @Override
  protected SocketServer serve(Calls calls) {
    return PhoneServer.start(calls, CallDefaults.NONE, StreamTimeouts.DEFAULT);
  }

  @Override
  protected ScriptedParty call(int port) throws Exception {
    return PhoneServer.twilio(port).call();
  }
}
