/// Chat, transcription and speech from any server that offers OpenAI's HTTP API. Start at
/// [OpenAiEndpoint].
///
/// Every public class serves many calls at once, and changes only by learning what its server
/// needs. A request runs on its caller's thread.
@NullMarked
package dev.antiphon.providers.openai;

import org.jspecify.annotations.NullMarked;
