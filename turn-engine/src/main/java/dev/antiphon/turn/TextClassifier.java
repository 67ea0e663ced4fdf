package dev.antiphon.turn;

import java.util.List;

/// A classifier that needs only the words. [EndOfTurnClassifier#ofText] and
/// [InterruptionClassifier#ofText] take one.
@FunctionalInterface
public interface TextClassifier<R> {
  R classify(String transcript, List<TurnContext.Line> history) throws Exception;
}
