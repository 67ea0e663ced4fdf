/// Sessions and transforms, written once for providers that answer one request at a time.
@NullMarked
package dev.antiphon.providers.internal.speech;

import org.jspecify.annotations.NullMarked;
