/// JSON for any dialect, and the audio inside it, which is read and written without allocating.
@NullMarked
package dev.antiphon.internal.dialect.wire;

import org.jspecify.annotations.NullMarked;
