/// What Doubao's protocols share: headers, the binary frame, errors, options and the session. Each
/// protocol's own messages and state machines are in a package below.
@NullMarked
package dev.antiphon.providers.internal.doubao;

import org.jspecify.annotations.NullMarked;
