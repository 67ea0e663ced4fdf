/// JMH benchmarks of the work done for each frame of a call.
@NullMarked
package dev.antiphon.bench;

import org.jspecify.annotations.NullMarked;
