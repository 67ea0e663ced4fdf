/// HTTP for every vendor: one client, and responses read in blocking style under deadlines.
@NullMarked
package dev.antiphon.providers.internal.http;

import org.jspecify.annotations.NullMarked;
