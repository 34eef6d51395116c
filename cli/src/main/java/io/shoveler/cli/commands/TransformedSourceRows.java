package io.shoveler.cli.commands;

import io.shoveler.cli.pipeline.RecordRelay;
import io.shoveler.cli.verify.SourceRowSnapshot;
import io.shoveler.core.change.ChangeEvent;
import io.shoveler.engine.apply.DecodedRecord;
import io.shoveler.source.postgres.snapshot.SourceTableReader;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * Reads a source table's rows as the sink would receive them, after both connectors' transforms.
 */
record TransformedSourceRows(SourceTableReader tableReader, RecordRelay relay)
    implements SourceRowSnapshot {
  @Override
  public void scanRows(BiConsumer<String, ChangeEvent> consumer) {
    tableReader.scanRows(wrapWithTransforms(consumer));
  }

  @Override
  public void readUnchangedRows(Set<String> versions, BiConsumer<String, ChangeEvent> consumer) {
    tableReader.readUnchangedRows(versions, wrapWithTransforms(consumer));
  }

  private BiConsumer<String, SourceRecord> wrapWithTransforms(
      BiConsumer<String, ChangeEvent> consumer) {
    return (version, record) -> {
      DecodedRecord decodedRecord = relay.transformAndDecode(record, 0);
      if (decodedRecord != null) {
        consumer.accept(version, decodedRecord.changes().getFirst());
      }
    };
  }
}
