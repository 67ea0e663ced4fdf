package dev.antiphon.internal.journal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.antiphon.internal.call.CallMetadata;
import dev.antiphon.internal.call.CallOptions;
import dev.antiphon.internal.call.FactSink;
import dev.antiphon.internal.call.JournalRecord;
import java.time.Instant;
import java.util.function.Function;

/// Appends a call's facts to its log.
///
/// @param asSettings gives options their stored form
public record JournalSink(CallLog log, Function<CallOptions, ObjectNode> asSettings)
    implements FactSink {

  public static FactSink.Factory in(Journal journal, Function<CallOptions, ObjectNode> asSettings) {
    return (id, account, metadata, whenTakenOver) -> {
      String dialect = metadata.getOrDefault(CallMetadata.DIALECT, "realtime");
      var header = new CallHeader(id, account, dialect, metadata, Instant.now());
      return new JournalSink(journal.begin(header, whenTakenOver), asSettings);
    };
  }

  @Override
  public void add(JournalRecord fact) {
    RecordJson.Typed record = RecordJson.write(fact, asSettings);
    log.append(record.type(), Instant.now(), record.data());
  }

  @Override
  public void end(String how, boolean resumable) {
    log.end(how, resumable);
  }
}
