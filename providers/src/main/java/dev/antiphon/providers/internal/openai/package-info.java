/// The HTTP client for APIs in OpenAI's style, which chat, speech and the classifiers share. Read
/// [ApiRequest] first, and [Quirk] for how servers differ.
@NullMarked
package dev.antiphon.providers.internal.openai;

import org.jspecify.annotations.NullMarked;
