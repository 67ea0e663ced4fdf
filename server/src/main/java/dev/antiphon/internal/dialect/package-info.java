/// Protocols, translated to and from a call. A dialect holds no turn logic.
///
/// A new one gets a package of its own here, with three classes, as `xiaozhi` has:
///
/// - a `SocketEndpoint`, which checks the upgrade and takes a call from the `CallGate`, or throws a
///   `Refusal`;
/// - a [CallListener], which turns the client's messages into audio and commands;
/// - a `CallClient`, which turns the call's events and audio into messages.
///
/// It is then listed in `assembly.Routes`, and as a label in the metrics' `Dialect`. The `wire`
/// package has JSON and base64 that do not allocate for audio.
@NullMarked
package dev.antiphon.internal.dialect;

import org.jspecify.annotations.NullMarked;
