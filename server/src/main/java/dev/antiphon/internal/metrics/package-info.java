/// What the server tells Prometheus.
@NullMarked
package dev.antiphon.internal.metrics;

import org.jspecify.annotations.NullMarked;
