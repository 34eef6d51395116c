package io.shoveler.source.postgres;

import java.util.Map;
import org.apache.kafka.connect.source.SourceRecord;

/** The last record of a source transaction. Its offset points past the transaction's commit. */
public final class TransactionEndRecord extends SourceRecord {
  TransactionEndRecord(SourceRecord record, Map<String, ?> offset) {
    super(
        record.sourcePartition(),
        offset,
        record.topic(),
        record.kafkaPartition(),
        record.keySchema(),
        record.key(),
        record.valueSchema(),
        record.value(),
        null,
        record.headers());
  }
}
