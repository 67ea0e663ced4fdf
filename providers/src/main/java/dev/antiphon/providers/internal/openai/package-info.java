/// How servers that offer OpenAI's API differ, for every client of that API. Read [Quirk] first.
@NullMarked
package dev.antiphon.providers.internal.openai;

import org.jspecify.annotations.NullMarked;
