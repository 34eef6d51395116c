package io.shoveler.benchmarks;

import java.util.ArrayList;
import java.util.List;

/** The schema of a benchmark's source table. Its SQL expressions generate row number {@code n}. */
enum SourceTableType {
  /** Eight columns of common types. */
  ORDERS(1, "bigint", "n"),
  /** {@link #ORDERS} with a 32-character text key, whose order differs from the insertion order. */
  TEXT_KEY(1, "text", "md5(n::text)"),
  /** {@link #ORDERS} with a UUID key. */
  UUID_KEY(1, "uuid", "md5(n::text)::uuid"),

  /** {@link #ORDERS} with 100 additional columns. */
  WIDE(10, "bigint", "n"),
  /** {@link #ORDERS} with an 8 kB TOAST value that updates do not change. */
  TOAST(20, "bigint", "n"),

  /** {@link #ORDERS} with a 128 kB TOAST value, under the default replica identity. */
  LARGE(100, "bigint", "n");

  /** Divides the benchmark's change count, so that tables with larger rows run fewer changes. */
  final int changeCountDivisor;

  final String keyExpression;
  private final String keyType;

  /** A column, with the SQL expression for its initial value. */
  record GeneratedColumnSpec(String name, String type, String valueExpression) {}

  SourceTableType(int changeCountDivisor, String keyType, String keyExpression) {
    this.changeCountDivisor = changeCountDivisor;
    this.keyType = keyType;
    this.keyExpression = keyExpression;
  }

  List<GeneratedColumnSpec> listColumns() {
    List<GeneratedColumnSpec> columns = new ArrayList<>();
    columns.add(new GeneratedColumnSpec("id", keyType + " PRIMARY KEY", keyExpression));
    columns.add(new GeneratedColumnSpec("customer_id", "bigint NOT NULL", "n * 7919 % 100000"));
    columns.add(new GeneratedColumnSpec("status", "text NOT NULL", "'new'"));
    columns.add(new GeneratedColumnSpec("note", "text", "md5(n || 'note')"));
    columns.add(new GeneratedColumnSpec("amount", "numeric(12,2)", "n * 1237 % 1000000 / 100.0"));
    columns.add(new GeneratedColumnSpec("created_at", "timestamptz", "clock_timestamp()"));
    columns.add(new GeneratedColumnSpec("paid", "boolean", "n % 2 = 0"));
    columns.add(new GeneratedColumnSpec("quantity", "int", "n % 9"));
    for (int i = 0; this == WIDE && i < 50; i++) {
      columns.add(new GeneratedColumnSpec("number_" + i, "int", "n + " + i));
      columns.add(
          new GeneratedColumnSpec("text_" + i, "text", "left(md5((n + " + i + ")::text), 12)"));
    }
    if (this == TOAST || this == LARGE) {
      String documentExpression =
          "(SELECT string_agg(md5(n || '.' || i), '') FROM generate_series(1, %d) i)"
              .formatted(this == TOAST ? 256 : 4096);
      columns.add(new GeneratedColumnSpec("document", "text STORAGE EXTERNAL", documentExpression));
    }
    return columns;
  }
}
