/// A server that meets clients as a hosted provider does: with TLS, HTTP/2 and a limit on streams.
///
/// `TlsGateway` puts one in front of any plain simulator. The load test answers on a
/// `SimulatorServer` itself.
@NullMarked
package dev.antiphon.providers.testing.http;

import org.jspecify.annotations.NullMarked;
