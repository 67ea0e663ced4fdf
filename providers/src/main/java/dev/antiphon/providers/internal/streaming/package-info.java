/// What the vendors share that keep one WebSocket for a call. Read [CallSocket] first, and then
/// [ContextSynthesis].
@NullMarked
package dev.antiphon.providers.internal.streaming;

import org.jspecify.annotations.NullMarked;
