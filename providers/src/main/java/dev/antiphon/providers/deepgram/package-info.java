/// Streaming recognition by Deepgram: see [DeepgramRecognizer].
@NullMarked
package dev.antiphon.providers.deepgram;

import org.jspecify.annotations.NullMarked;
