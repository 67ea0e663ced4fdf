/// Simultaneous translation, whose messages are bare protobuf: see `doubao_ast.proto`.
@NullMarked
package dev.antiphon.providers.internal.doubao.ast;

import org.jspecify.annotations.NullMarked;
