package dev.antiphon.internal.call.core;

import dev.antiphon.internal.call.Attempt;
import dev.antiphon.internal.call.Stage;
import dev.antiphon.providers.internal.session.Failure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What an agent asks of the language model during one response. The agent is called once, however
/// many attempts a request takes, so nothing that it does is done twice.
final class ModelRequests {
  private final Step step;
  private final Map<Long, Request> requests = new LinkedHashMap<>();

  private final class Request {
    final long id;
    final Failover failover;
    long winner = Attempts.NONE;

    Request(long id) {
      this.id = id;
      failover = new Failover(step, Stage.MODEL, false, this::start, this::accept);
      failover.await(step.millis());
    }

    private void start(Attempt attempt) {
      step.run(new Effect.AskModel(attempt.id(), attempt.tier(), id));
    }

    private void accept(Input.OfAttempt news) {
      switch (news) {
        case Input.ModelAnswered(long attempt) -> {
          winner = attempt;
          failover.settleOn(attempt);
        }
        case Input.Completed(long attempt) -> {
          failover.succeed(attempt);
          requests.remove(id);
        }
        case Input.Failed(long attempt, Failure failure) when attempt == winner ->
            failover.breakOff(attempt, failure);
        case Input.Failed(long attempt, Failure failure) -> failover.fail(attempt, failure);
        default -> {}
      }
    }
  }

  ModelRequests(Step step) {
    this.step = step;
  }

  boolean isEmpty() {
    return requests.isEmpty();
  }

  void add(long request) {
    requests.put(request, new Request(request));
  }

  void cancel(long request) {
    Request abandoned = requests.remove(request);
    if (abandoned != null) {
      abandoned.failover.cancel();
    }
  }

  void advance() {
    for (Request request : List.copyOf(requests.values())) {
      request.failover.advance(true);
      Failure failure = request.failover.failure();
      if (failure != null) {
        requests.remove(request.id);
        step.run(new Effect.FailModelRequest(request.id, failure));
      }
    }
  }

  /// The round is over. `blame` is null unless that is the model's fault.
  void endAll(@Nullable Failure blame) {
    for (Request request : requests.values()) {
      if (blame == null) {
        request.failover.cancel();
      } else if (request.winner == Attempts.NONE) {
        request.failover.giveUp(blame);
      } else {
        request.failover.breakOff(request.winner, blame);
      }
    }
    requests.clear();
  }
}
