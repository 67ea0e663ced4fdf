/// The certificate and key that the server presents, read from PEM files.
@NullMarked
package dev.antiphon.internal.tls;

import org.jspecify.annotations.NullMarked;
