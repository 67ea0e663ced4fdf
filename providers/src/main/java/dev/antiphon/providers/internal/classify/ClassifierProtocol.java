package dev.antiphon.providers.internal.classify;

import dev.antiphon.providers.internal.openai.ApiRequest;
import dev.antiphon.turn.EndOfTurnClassifier;
import dev.antiphon.turn.InterruptionClassifier;

/// How a kind of service is asked the two questions. It keeps no state between requests.
interface ClassifierProtocol {

  /// What follows the base URL.
  String path();

  EndOfTurnClassifier.Result endOfTurn(
      EndOfTurnClassifier.Request request, RemoteModel model, ApiRequest http)
      throws InterruptedException;

  InterruptionClassifier.Verdict interruption(
      InterruptionClassifier.Request request, RemoteModel model, ApiRequest http)
      throws InterruptedException;
}
