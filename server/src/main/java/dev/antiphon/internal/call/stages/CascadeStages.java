package dev.antiphon.internal.call.stages;

import dev.antiphon.agent.Agent;
import dev.antiphon.agent.CallInfo;
import dev.antiphon.internal.call.core.SlowToolAck;
import dev.antiphon.media.Recognizer;
import dev.antiphon.media.Synthesizer;
import dev.antiphon.providers.internal.vad.VoiceModel;
import dev.antiphon.turn.TurnManagerProvider;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;

/// What every cascade is made of.
///
/// @param voiceModels makes the model of each detector thread
/// @param recognizer speech to text
/// @param synthesizer text to speech
/// @param agents makes each call's agent
/// @param models gives the configured language model for a call
/// @param turns the turn manager for clients that leave the choice to the server
/// @param stallTimeout when a stage that has made no progress is given up on
/// @param slowToolAck what fills the silence of a slow tool
/// @param language ISO 639-1, for calls whose client names none; or empty
public record CascadeStages(
    Supplier<VoiceModel> voiceModels,
    Recognizer recognizer,
    Synthesizer synthesizer,
    Agent.Factory agents,
    Function<CallInfo, Agent> models,
    TurnManagerProvider turns,
    Duration stallTimeout,
    SlowToolAck slowToolAck,
    String language) {}
