/// The WebSocket transport: RFC 6455 framing of our own on Helidon's HTTP server.
///
/// Helidon's WebSocket module decodes each fragment apart, reports few of the ways a connection
/// ends and lets a send block for ever, so only its HTTP parsing and its sockets are used.
///
/// **Threads.** A connection has a reader, which runs the listener, and the call's own writer. A
/// third thread exists only while a control frame is going out. One watchdog keeps every deadline,
/// so that no read or write sets a timer. Read `SocketServer` first, then `Connection`.
@NullMarked
package dev.antiphon.internal.socket;

import org.jspecify.annotations.NullMarked;
