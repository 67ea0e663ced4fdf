/// What the server tells Prometheus.
@NullMarked
package dev.antiphon.internal.telemetry.metrics;

import org.jspecify.annotations.NullMarked;
