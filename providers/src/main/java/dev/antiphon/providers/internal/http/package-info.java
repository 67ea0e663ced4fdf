/// HTTP for every vendor: shared warm connections, and responses read in blocking style under
/// deadlines. Read `HttpCall` first, then `HostConnections`.
@NullMarked
package dev.antiphon.providers.internal.http;

import org.jspecify.annotations.NullMarked;
