/// The cascade's stage drivers. Each carries out the core's effects on threads of its own, and
/// posts what comes of them as inputs. None decides anything. Read [CascadePipeline] first.
@NullMarked
package dev.antiphon.internal.call.stages;

import org.jspecify.annotations.NullMarked;
