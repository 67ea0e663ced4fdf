/// The call as a state machine. Read [CallCore] first, with [Input] and [Effect].
///
/// Nothing here starts a thread, reads a clock, takes a lock or touches a socket. Time comes in as
/// [Now], so the same setup and the same steps always give the same effects.
///
/// **A reply's path**, in the cascade:
///
/// 1. [Transcriber] cuts the caller's speech into [InputSegment]s, and has each recognised.
/// 2. [TurnDriver] tells the turn manager, and carries out its decision to commit and to respond.
///    [PendingInputs] makes the turn an item.
/// 3. [AgentResponder] adds a [Response] to the call's [Responses], and starts an [AgentRun] for
///    it.
/// 4. [AgentRun] asks the agent, has [ModelRequests] serve it and [ToolRuns] run its tools, and
///    writes the text to the response.
/// 5. [ReplySynthesis] splits that into sentences, and has each synthesised and played.
/// 6. [ResponseOutput] gives the client its events, and the history its items.
/// 7. [Speech] follows playback until the caller has heard the reply, or it is cut.
///
/// With a speech-to-speech service, [ServiceTurns] takes the place of steps 1 and 2,
/// [ServiceResponder] of 3, and [ServiceReply] of 4 and 5. The rest is the same.
///
/// Each request to a stage is one of the [Attempts]. Whoever starts one gets its inputs. A
/// [Failover] decides when a provider is asked again, or its fallback is. If that fails too,
/// [Apologies] has a telephone caller told.
@NullMarked
package dev.antiphon.internal.call.core;

import org.jspecify.annotations.NullMarked;
