/// The agent that answers when no language model is configured.
@NullMarked
package dev.antiphon.internal.cli.demo;

import org.jspecify.annotations.NullMarked;
