/// Realtime Duplex. Read [DuplexTransform] first: it joins a [DuplexSession] to the
/// [DuplexTranscripts], the [DuplexResponses] and the [ToolRunner].
@NullMarked
package dev.antiphon.providers.internal.doubao.duplex;

import org.jspecify.annotations.NullMarked;
