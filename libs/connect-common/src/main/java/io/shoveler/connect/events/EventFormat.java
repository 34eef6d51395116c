package io.shoveler.connect.events;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.shoveler.core.Position;
import io.shoveler.core.change.SnapshotInfo;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/** Defines Shoveler's extensions to the Debezium change event format. See docs/events.md. */
public final class EventFormat {
  /**
   * The envelope schema parameter that contains the {@link io.shoveler.core.change.SourceTable}.
   */
  public static final String TABLE_PARAMETER = "shoveler.table";

  /** The field of {@code source} that contains the position as text. */
  public static final String POSITION_FIELD = "position";

  /**
   * The field of {@code source} that contains {@link EventAnnotations} as JSON. Few events set it.
   */
  public static final String ANNOTATIONS_FIELD = "notes";

  /**
   * The optional heartbeat field that contains the compressed {@link
   * io.shoveler.core.change.Watermark}.
   */
  public static final String WATERMARK_FIELD = "watermark";

  /**
   * Marks an event that has values in {@code source}, so that their loss is detected after a
   * transform drops that block.
   */
  public static final String INEXACT_HEADER = "__shoveler.inexact";

  /**
   * Debezium sets this header on the delete of a primary-key update, and the next one on the
   * insert.
   */
  public static final String NEW_KEY_HEADER = "__debezium.newkey";

  public static final String OLD_KEY_HEADER = "__debezium.oldkey";
  public static final String DEFAULT_PLACEHOLDER = "__debezium_unavailable_value";

  /**
   * Event data that the Debezium envelope cannot represent.
   *
   * @param before the Postgres text of old values that their fields cannot represent exactly, by
   *     column name
   * @param after the same for new values
   * @param unchangedColumns the columns whose TOAST value the update did not modify
   * @param keyUpdateId pairs the delete and the insert of a primary-key update with an unchanged
   *     TOAST value
   * @param snapshot set while a snapshot of the table is pending or in progress
   */
  public record EventAnnotations(
      @JsonProperty("before") @Nullable Map<String, String> before,
      @JsonProperty("after") @Nullable Map<String, String> after,
      @JsonProperty("unchanged") @Nullable List<String> unchangedColumns,
      @JsonProperty("handover") @Nullable Position keyUpdateId,
      @JsonProperty("copy") @Nullable SnapshotInfo snapshot) {

    public static final EventAnnotations NONE = new EventAnnotations(null, null, null, null, null);
  }

  private EventFormat() {}

  /**
   * Returns the function with which a sink decodes a field of {@code schema}. A source uses it to
   * detect lossy encodings.
   */
  public static UnaryOperator<Object> getValueDecoder(Schema schema) {
    return FieldTypeMapper.of(schema).decoder();
  }
}
