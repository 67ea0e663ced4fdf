package dev.antiphon.load;

import java.io.IOException;
import java.util.Optional;

/// A server that is ready for calls, with its simulators.
///
/// @param compilesAsItRuns whether it needs warming up under load, as a JVM does
/// @param child empty for a server that someone else started
record Target(
    String name,
    boolean compilesAsItRuns,
    Dialler dialler,
    Simulators simulators,
    Optional<ChildServer> child)
    implements AutoCloseable {

  Gauges gauges() {
    return child.<Gauges>map(server -> new Gauges.OfProcess(server.handle())).orElse(Gauges.NONE);
  }

  @Override
  public void close() throws IOException {
    child.ifPresent(ChildServer::close);
    simulators.close();
  }
}
