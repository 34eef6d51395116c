package io.shoveler.transforms;

import com.google.common.base.Strings;
import io.shoveler.connect.json.MessageReader;
import io.shoveler.connect.json.MessageWriter;
import io.shoveler.connect.json.StructAccessor;
import io.shoveler.core.ShovelerVersion;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.CaseInsensitiveValidString;
import org.apache.kafka.common.config.ConfigDef.Importance;
import org.apache.kafka.common.config.ConfigDef.LambdaValidator;
import org.apache.kafka.common.config.ConfigDef.Range;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.connect.components.Versioned;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.Converter;
import org.apache.kafka.connect.storage.HeaderConverter;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the wire format of Kafka's {@code JsonConverter}, but parses or serializes each
 * schema only once. Unlike {@code JsonConverter}, it never replaces NULL with a default, preserves
 * NaN, infinities and high-precision numbers, and rejects a value that does not match its schema.
 */
public final class FastJsonConverter implements Converter, HeaderConverter, Versioned {
  private static final String SCHEMAS_ENABLE = "schemas.enable";
  private static final String SCHEMA_CONTENT = "schema.content";
  private static final String CACHE_SIZE = "schemas.cache.size";
  private static final String DECIMAL_FORMAT = "decimal.format";

  private MessageReader reader = MessageReader.forPayloads(null);
  private MessageWriter writer = new MessageWriter(false, false, 0);

  @Override
  public ConfigDef config() {
    return new ConfigDef()
        .define(
            SCHEMAS_ENABLE,
            ConfigDef.Type.BOOLEAN,
            true,
            Importance.HIGH,
            "Whether each message is an envelope that contains a schema and a payload.")
        .define(
            SCHEMA_CONTENT,
            ConfigDef.Type.STRING,
            null,
            Importance.MEDIUM,
            "JSON schema to use when reading messages. If it is set, messages contain only the payload.")
        .define(
            CACHE_SIZE,
            ConfigDef.Type.INT,
            4096,
            Range.atLeast(1),
            Importance.LOW,
            "Maximum number of cached schemas. Set it higher than the number of topics.")
        .define(
            DECIMAL_FORMAT,
            ConfigDef.Type.STRING,
            "BASE64",
            CaseInsensitiveValidString.in("BASE64", "NUMERIC"),
            Importance.LOW,
            "Serialization format of decimals: BASE64 or NUMERIC. Both formats are accepted when reading.")
        .define(
            "replace.null.with.default",
            ConfigDef.Type.BOOLEAN,
            false,
            LambdaValidator.with(FastJsonConverter::requireFalse, () -> "false"),
            Importance.LOW,
            "Whether NULL is replaced with the field's default value. Only false is supported.");
  }

  @Override
  public void configure(Map<String, ?> settings) {
    StructAccessor.checkCompatibility();
    var config = new AbstractConfig(config(), settings, false);
    boolean schemasEnabled = config.getBoolean(SCHEMAS_ENABLE);
    int cacheSize = config.getInt(CACHE_SIZE);
    String schemaContent = Strings.emptyToNull(config.getString(SCHEMA_CONTENT));
    reader =
        schemasEnabled && schemaContent == null
            ? MessageReader.forEnvelopes(cacheSize)
            : MessageReader.forPayloads(schemasEnabled ? schemaContent : null);
    boolean numericDecimals = config.getString(DECIMAL_FORMAT).equalsIgnoreCase("NUMERIC");
    writer = new MessageWriter(schemasEnabled, numericDecimals, cacheSize);
  }

  @Override
  public void configure(Map<String, ?> settings, boolean isKey) {
    configure(settings);
  }

  @Override
  public byte @Nullable [] fromConnectData(
      @Nullable String topic, @Nullable Schema schema, @Nullable Object value) {
    return schema == null && value == null ? null : writer.writeMessage(topic, schema, value);
  }

  @Override
  public SchemaAndValue toConnectData(@Nullable String topic, byte @Nullable [] message) {
    return message == null ? SchemaAndValue.NULL : reader.readMessage(topic, message);
  }

  @Override
  public byte @Nullable [] fromConnectHeader(
      @Nullable String topic, String key, @Nullable Schema schema, @Nullable Object value) {
    return fromConnectData(topic, schema, value);
  }

  @Override
  public SchemaAndValue toConnectHeader(
      @Nullable String topic, String key, byte @Nullable [] value) {
    return toConnectData(topic, value);
  }

  @Override
  public String version() {
    return ShovelerVersion.getVersion();
  }

  @Override
  public void close() {}

  private static void requireFalse(String key, Object value) {
    if (Boolean.TRUE.equals(value)) {
      throw new ConfigException(
          key, value, "This converter never replaces NULL with a default. Remove the setting.");
    }
  }
}
