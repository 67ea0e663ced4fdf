/// Streaming synthesis by ElevenLabs: see [ElevenLabsSynthesizer].
@NullMarked
package dev.antiphon.providers.elevenlabs;

import org.jspecify.annotations.NullMarked;
