package dev.antiphon.internal.dialect.twilio;

import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.Command;
import dev.antiphon.internal.call.Ids;
import dev.antiphon.internal.call.Item;
import dev.antiphon.internal.call.ReplyOptions;
import dev.antiphon.media.Scope;
import java.time.Duration;

/// Makes the keys that a caller presses in a row into one typed message.
///
/// **Threads.** The reader presses keys, and a timer sends them. Both hold `callLock`.
final class Keypad {
  private static final String PREFIX = "Keys pressed: ";
  private static final int MAX_KEYS = 64;

  private final Call call;
  private final Object callLock;
  private final ReplyOptions reply;
  private final Scope timers;
  private final Duration nextKeyWait;
  private final StringBuilder keys = new StringBuilder();
  private Scope timer;

  Keypad(Call call, Object callLock, ReplyOptions reply, Scope timers, Duration nextKeyWait) {
    this.call = call;
    this.callLock = callLock;
    this.reply = reply;
    this.timers = timers;
    this.nextKeyWait = nextKeyWait;
    timer = timers.child();
  }

  void press(char key) throws InterruptedException {
    timer.close();
    keys.append(key);
    if (key == '#' || keys.length() == MAX_KEYS) {
      send();
      return;
    }
    call.submit(new Command.StopReply(), null);
    Scope own = timers.child();
    timer = own;
    own.fork(
        call.id() + "-keypad",
        () -> {
          Thread.sleep(nextKeyWait);
          synchronized (callLock) {
            if (!own.isCancelled()) {
              send();
            }
          }
        });
  }

  private void send() throws InterruptedException {
    var message =
        new Item.Message(
            Ids.next("item"), Item.Role.USER, false, PREFIX + keys, Item.Status.COMPLETED);
    keys.setLength(0);
    call.submit(new Command.StopReply(), null);
    call.submit(new Command.AddItem(message, null, null), null);
    call.submit(new Command.Respond(reply, false, null, null), null);
  }
}
