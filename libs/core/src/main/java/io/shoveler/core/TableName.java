package io.shoveler.core;

import com.fasterxml.jackson.annotation.JsonProperty;

/** A schema-qualified table name. Both parts are unquoted and case-sensitive. */
public record TableName(@JsonProperty("schema") String schema, @JsonProperty("name") String name) {
  public String toSql() {
    return Sql.quoteIdentifier(schema) + "." + Sql.quoteIdentifier(name);
  }

  @Override
  public String toString() {
    return schema + "." + name;
  }
}
