package dev.antiphon.internal.transport;

import static org.assertj.core.api.Assertions.assertThat;

import dev.antiphon.testing.Eventually;
import java.net.InetAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PendingConnectionsTest {
  private final PendingConnections pending = new PendingConnections(3, "connections");
  private final List<String> dropped = new CopyOnWriteArrayList<>();

  private final class Member implements PendingConnections.Pending {
    final String address;
    volatile boolean hadItsTime = true;

    Member(String address) {
      this.address = address;
    }

    @Override
    public InetAddress peer() {
      return InetAddress.ofLiteral(address);
    }

    @Override
    public boolean mayBeDropped(long nowNanos) {
      return hadItsTime;
    }

    @Override
    public boolean isOverdue(long nowNanos) {
      return false;
    }

    @Override
    public void drop() {
      dropped.add(address);
    }
  }

  @Test
  void theNetworkThatHoldsMostLosesItsOldest() throws Exception {
    for (String address :
        List.of("192.0.2.1", "2001:db8::1", "2001:db8::2", "2001:db8::3", "2001:db8::4")) {
      pending.add(new Member(address));
    }

    assertThat(dropped).containsExactly("2001:db8::1", "2001:db8::2");
  }

  @Test
  void aNewcomerWaitsUntilAMemberHasHadItsTime() throws Exception {
    var members =
        List.of(new Member("192.0.2.1"), new Member("192.0.2.2"), new Member("192.0.2.3"));
    for (Member member : members) {
      member.hadItsTime = false;
      pending.add(member);
    }
    var adding =
        new FutureTask<Void>(
            () -> {
              pending.add(new Member("192.0.2.4"));
              return null;
            });
    Thread incoming = Thread.ofPlatform().start(adding);
    Eventually.until("it waits", () -> incoming.getState() == Thread.State.TIMED_WAITING);
    assertThat(dropped).isEmpty();

    members.get(1).hadItsTime = true;

    adding.get(1, TimeUnit.MINUTES);
    assertThat(dropped).containsExactly("192.0.2.2");
  }

  @Test
  void oneThatHasLeftIsNeverDropped() throws Exception {
    var caller = new Member("192.0.2.1");
    pending.add(caller);
    pending.add(new Member("192.0.2.2"));
    pending.remove(caller);

    pending.dropAll();

    assertThat(dropped).containsExactly("192.0.2.2");
  }
}
