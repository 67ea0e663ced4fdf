/// The contract between a dialect and a call, in no dialect's terms. Read [Call] first.
///
/// A dialect gets a [Call] from a [CallGate], gives it audio and [Command]s, and sends the
/// [CallEvent]s and frames that its [CallClient] is given. Whatever else wants to know about a call
/// is a [CallObserver].
@NullMarked
package dev.antiphon.internal.call;

import org.jspecify.annotations.NullMarked;
