package dev.antiphon.internal.telemetry.metrics;

import static dev.antiphon.internal.transport.Refusal.UNAUTHORIZED;
import static java.util.stream.Collectors.toMap;

import dev.antiphon.internal.call.Account;
import dev.antiphon.internal.call.Call;
import dev.antiphon.internal.call.CallGate;
import dev.antiphon.internal.call.NoRoom;
import dev.antiphon.internal.transport.AcceptedUpgrade;
import dev.antiphon.internal.transport.Refusal;
import dev.antiphon.internal.transport.SocketEndpoint;
import io.helidon.webserver.http.Filter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/// Counts who is turned away, and why.
public final class RefusalMeters {
  private static final String OTHER_ROUTES = "http";
  private static final String FORBIDDEN = "forbidden";
  private static final String BAD_REQUEST = "bad_request";
  private static final String BUSY = "busy";

  private final Family refusals;

  RefusalMeters(MeterRegistry registry) {
    refusals =
        new Family(
            registry, "antiphon.refusals", "Calls and requests turned away", "route", "reason");
    for (Dialect dialect : Dialect.values()) {
      for (NoRoom.Reason reason : NoRoom.Reason.values()) {
        refusals.of(dialect.label, Family.label(reason));
      }
      List.of(UNAUTHORIZED, FORBIDDEN, BAD_REQUEST).forEach(why -> refusals.of(dialect.label, why));
    }
    List.of(UNAUTHORIZED, FORBIDDEN).forEach(why -> refusals.of(OTHER_ROUTES, why));
    refusals.of(Dialect.TWILIO.label, BUSY);
    refusals.of(Dialect.REALTIME.label, Refusal.CLIENT_FULL);
    refusals.of(Dialect.XIAOZHI.label, Refusal.CLIENT_FULL);
  }

  void count(Dialect dialect, NoRoom.Reason reason) {
    refusals.of(dialect.label, Family.label(reason)).increment();
  }

  private void count(String route, Refusal refusal) {
    if (!refusal.reason().isEmpty()) {
      refusals.of(route, refusal.reason()).increment();
      return;
    }
    switch (refusal.status()) {
      case 401 -> refusals.of(route, UNAUTHORIZED).increment();
      case 403 -> refusals.of(route, FORBIDDEN).increment();
      case 429, 503 -> {} // The gate knows the reason, and counts these.
      default -> refusals.of(route, BAD_REQUEST).increment();
    }
  }

  /// Counts each busy signal that Twilio's webhook gives because `hasRoom` says no.
  public BooleanSupplier watchBusySignals(BooleanSupplier hasRoom) {
    return () -> {
      boolean room = hasRoom.getAsBoolean();
      if (!room) {
        refusals.of(Dialect.TWILIO.label, BUSY).increment();
      }
      return room;
    };
  }

  public Map<String, SocketEndpoint> watch(Map<String, SocketEndpoint> endpoints) {
    return endpoints.entrySet().stream()
        .collect(toMap(Map.Entry::getKey, each -> watch(route(each.getKey()), each.getValue())));
  }

  private SocketEndpoint watch(String route, SocketEndpoint endpoint) {
    return handshake -> {
      try {
        AcceptedUpgrade accepted = endpoint.accept(handshake);
        Refusal inCloseFrame = accepted.listener().refusal();
        if (inCloseFrame != null) {
          count(route, inCloseFrame);
        }
        return accepted;
      } catch (Refusal refusal) {
        count(route, refusal);
        throw refusal;
      }
    };
  }

  /// For plain requests.
  public Filter filter() {
    return (chain, request, response) -> {
      chain.proceed();
      String route = route(request.prologue().uriPath().path());
      int status = response.status().code();
      if (status == 401 || status == 403 || status == 429) { // Only wrong credentials get 429.
        refusals.of(route, status == 403 ? FORBIDDEN : UNAUTHORIZED).increment();
      } else if (status == 503 && route.equals(Dialect.TWILIO.label)) {
        count(Dialect.TWILIO, NoRoom.Reason.DRAINING);
      }
    };
  }

  private static String route(String path) {
    if (path.startsWith("/twilio/")) {
      return Dialect.TWILIO.label;
    }
    if (path.startsWith("/xiaozhi/")) {
      return Dialect.XIAOZHI.label;
    }
    return path.equals("/v1/realtime") ? Dialect.REALTIME.label : OTHER_ROUTES;
  }

  /// Counts the calls for which this gate has no room.
  public CallGate watch(CallGate gate) {
    return new CallGate() {
      @Override
      public Call admit(Account account, Map<String, String> metadata) throws NoRoom {
        try {
          return gate.admit(account, metadata);
        } catch (NoRoom noRoom) {
          count(Dialect.of(metadata), noRoom.reason());
          throw noRoom;
        }
      }

      @Override
      public Call readmit(Account account, Map<String, String> metadata, String callId)
          throws NoRoom {
        try {
          return gate.readmit(account, metadata, callId);
        } catch (NoRoom noRoom) {
          count(Dialect.of(metadata), noRoom.reason());
          throw noRoom;
        }
      }
    };
  }
}
