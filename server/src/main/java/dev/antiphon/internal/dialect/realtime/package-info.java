/// The OpenAI Realtime protocol (GA) and the `antiphon.v1` extras, translated to and from a call.
///
/// [RealtimeEndpoint] admits a client. [EventReceiver] runs on the socket's reader and owns the
/// [SessionConfig]; [EventSender] runs on the call's writer and does all the sending. The `…Json`
/// classes read and write one shape each.
@NullMarked
package dev.antiphon.internal.dialect.realtime;

import org.jspecify.annotations.NullMarked;
