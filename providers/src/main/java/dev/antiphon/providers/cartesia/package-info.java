/// Streaming synthesis by Cartesia: see [CartesiaSynthesizer].
@NullMarked
package dev.antiphon.providers.cartesia;

import org.jspecify.annotations.NullMarked;
