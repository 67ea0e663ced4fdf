package dev.antiphon.internal.journal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.CallMetadata;
import dev.antiphon.internal.call.CallObserver;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.JournalRecord;
import dev.antiphon.internal.call.Observation;
import java.time.Instant;
import java.util.function.Function;

/// Appends a call's records to its log.
///
/// @param asSettings gives options their stored form
public record JournalSink(CallLog log, Function<CallOptions, ObjectNode> asSettings)
    implements CallObserver {

  public static CallObserver.Factory in(
      Journal journal, Function<CallOptions, ObjectNode> asSettings) {
    return (id, account, metadata, whenTakenOver) -> {
      String dialect = CallMetadata.dialect(metadata);
      var header = new CallHeader(id, account, dialect, metadata, Instant.now());
      return new JournalSink(journal.begin(header, whenTakenOver), asSettings);
    };
  }

  @Override
  public void observe(Observation observation) {
    if (observation instanceof JournalRecord record) {
      RecordJson.Typed typed = RecordJson.write(record, asSettings);
      log.append(typed.type(), Instant.now(), typed.data());
    } else if (observation instanceof Observation.RecordsEnded end) {
      log.end(end.reason().label(), end.resumable());
    }
  }
}
