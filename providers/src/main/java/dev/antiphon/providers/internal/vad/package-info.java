/// Voice activity models, which score windows of audio for many calls at once.
@NullMarked
package dev.antiphon.providers.internal.vad;

import org.jspecify.annotations.NullMarked;
