/// The two turn questions, put to a model over HTTP. Start with [RemoteClassifiers].
///
/// A request blocks the thread that asks, and is never repeated: by then the moment has passed.
@NullMarked
package dev.antiphon.providers.internal.classify;

import org.jspecify.annotations.NullMarked;
