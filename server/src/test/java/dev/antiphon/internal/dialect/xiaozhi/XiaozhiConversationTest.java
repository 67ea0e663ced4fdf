package dev.antiphon.internal.dialect.xiaozhi;

import dev.antiphon.internal.call.admission.Calls;
import dev.antiphon.internal.transport.SocketServer;
import dev.antiphon.testing.ConversationSuite;
import dev.antiphon.testing.ScriptedParty;
import dev.antiphon.testing.TestCalls;
import java.util.Collections;

class XiaozhiConversationTest extends ConversationSuite {
  @Override
  protected SocketServer serve(Calls calls) {
    return new DeviceServer(calls).sockets;
  }

  @Override
  protected ScriptedParty call(int port) throws Exception {
    return new DeviceParty(new SimulatedDevice(port, 2, "none").listen("realtime"));
  }

  private record DeviceParty(SimulatedDevice device) implements ScriptedParty {
    @Override
    public void speak(int speechMillis, int silenceMillis) {
      device.hear(TestCalls.tone(speechMillis, SimulatedDevice.RATE));
      device.hear(TestCalls.silence(silenceMillis, SimulatedDevice.RATE));
    }

    @Override
    public long heardMillis() {
      return 60L * device.packetCount();
    }

    @Override
    public boolean isInReply() {
      return !device.log().getLast().equals("stop");
    }

    /// `tts stop` does not say why, but only the script's first reply comes to an end by itself.
    @Override
    public int interruptions() {
      return Math.max(0, Collections.frequency(device.log(), "stop") - 1);
    }

    @Override
    public void close() {
      device.close();
    }
  }
}
