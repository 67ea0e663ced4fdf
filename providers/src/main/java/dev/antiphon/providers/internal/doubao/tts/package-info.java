/// Seed TTS and cloned voices over HTTP, one request a segment.
@NullMarked
package dev.antiphon.providers.internal.doubao.tts;

import org.jspecify.annotations.NullMarked;
