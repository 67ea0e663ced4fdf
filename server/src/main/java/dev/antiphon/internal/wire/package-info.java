/// Audio inside JSON, read and written without allocating, for any dialect.
@NullMarked
package dev.antiphon.internal.wire;

import org.jspecify.annotations.NullMarked;
