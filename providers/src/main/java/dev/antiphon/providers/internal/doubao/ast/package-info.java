/// Simultaneous translation, whose messages are bare protobuf.
@NullMarked
package dev.antiphon.providers.internal.doubao.ast;

import org.jspecify.annotations.NullMarked;
