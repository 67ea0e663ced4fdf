/// Chat, transcription and speech from any server that offers OpenAI's HTTP API. Start at
/// [OpenAiEndpoint].
///
/// Every class is immutable and serves many calls at once. A request runs on its caller's thread.
@NullMarked
package dev.antiphon.providers.openai;

import org.jspecify.annotations.NullMarked;
