/// Simulators of the streaming vendors. Read [SocketSimulator] first.
@NullMarked
package dev.antiphon.providers.testing.streaming;

import org.jspecify.annotations.NullMarked;
