package dev.antiphon.load;

import java.io.IOException;
import java.util.Optional;

/// A server that is ready for calls, with its simulators.
///
/// @param hasJit whether it needs warming up under load, as a JVM does
/// @param child empty for a server that someone else started
record TargetServer(
    String name,
    boolean hasJit,
    RealtimeDialler dialler,
    LoadSimulators simulators,
    Optional<ChildServer> child)
    implements AutoCloseable {

  ResourceUsage usage() {
    return child
        .<ResourceUsage>map(server -> new ResourceUsage.OfProcess(server.handle()))
        .orElse(ResourceUsage.NONE);
  }

  @Override
  public void close() throws IOException {
    child.ifPresent(ChildServer::close);
    simulators.close();
  }
}
