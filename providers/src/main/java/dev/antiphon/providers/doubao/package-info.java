/// Adapters for Doubao's speech services. Start with [dev.antiphon.providers.doubao.DoubaoClient].
@NullMarked
package dev.antiphon.providers.doubao;

import org.jspecify.annotations.NullMarked;
