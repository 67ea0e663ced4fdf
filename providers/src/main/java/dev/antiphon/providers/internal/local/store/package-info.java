/// Finds model files: in a folder that the user names, or in a cache that fills itself.
@NullMarked
package dev.antiphon.providers.internal.local.store;

import org.jspecify.annotations.NullMarked;
