/// Realtime Duplex. Read [DuplexTransform] first: it joins a [DuplexSession] to the [Utterances],
/// the [Responses] and the [ToolRunner].
@NullMarked
package dev.antiphon.providers.internal.doubao.duplex;

import org.jspecify.annotations.NullMarked;
