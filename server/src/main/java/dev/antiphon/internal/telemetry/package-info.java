/// What the server tells its operator: the log's lines about each call here, the log itself in
/// `log`, and Prometheus in `metrics`.
@NullMarked
package dev.antiphon.internal.telemetry;

import org.jspecify.annotations.NullMarked;
