package dev.antiphon.providers.testing;

import java.io.IOException;
import java.net.BindException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;

/// Loopback ports for programs that must be told theirs before they start, or that restart on it.
public final class Ports {
  /// Below the ephemeral range, from which the kernel could give the port to any other socket.
  private static final int FIRST = 21_000;

  private static final int LAST = 32_767;

  /// The UDP port of the same number, held until exit, keeps the other test JVMs off a port.
  private static final List<DatagramSocket> claims = new ArrayList<>();

  private Ports() {}

  public static synchronized int freePort() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    for (int port = FIRST; port <= LAST; port++) {
      try {
        claims.add(new DatagramSocket(port, loopback));
        new ServerSocket(port, 1, loopback).close();
        return port;
      } catch (BindException _) {
        // Claimed, or in use.
      }
    }
    throw new BindException("No port is free from " + FIRST + " to " + LAST);
  }
}
