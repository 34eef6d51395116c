package io.shoveler.cli.config;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.io.MoreFiles;
import io.shoveler.core.ShovelerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Reads a connector's JSON file in either format that Connect accepts: flat, or {@code {"name",
 * "config"}}.
 */
public final class ConnectorFile {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private ConnectorFile() {}

  /**
   * Returns the settings in {@code file} with their placeholders resolved. They always include
   * {@code name}.
   */
  public static Map<String, String> readResolved(Path file) {
    return PlaceholderResolver.resolvePlaceholders(readUnresolved(file), file);
  }

  /** Returns the settings in {@code file} with their placeholders left for a worker to resolve. */
  public static Map<String, String> readUnresolved(Path file) {
    JsonNode root = parseJson(file);
    JsonNode config = root.has("config") ? root.get("config") : root;
    if (!config.hasNonNull("connector.class")) {
      throw new ShovelerException(
          file
              + " has no \"connector.class\". The file must contain the JSON object that is sent to Connect.");
    }
    Map<String, String> settings = new LinkedHashMap<>();
    // Connect strips the name too, and a sink's state is stored under it.
    settings.put("name", root.path("name").asText(MoreFiles.getNameWithoutExtension(file)).strip());
    for (Map.Entry<String, JsonNode> setting : config.properties()) {
      if (setting.getValue().isContainerNode()) {
        throw new ShovelerException(
            "%s: \"%s\" must be a string, a number or a boolean. Write a list as \"a,b\"."
                .formatted(file, setting.getKey()));
      }
      if (!setting.getValue().isNull()) {
        settings.put(setting.getKey(), setting.getValue().asText());
      }
    }
    return settings;
  }

  private static JsonNode parseJson(Path file) {
    try {
      return JSON.readTree(Files.readAllBytes(file));
    } catch (NoSuchFileException _) {
      throw new ShovelerException(
          file + " does not exist. Specify the path of a connector's JSON file.");
    } catch (JsonProcessingException e) {
      // Jackson's message is omitted because it may quote a password.
      JsonLocation location = requireNonNullElse(e.getLocation(), JsonLocation.NA);
      throw new ShovelerException(
          "%s is not valid JSON at line %d, column %d. Check for an extra comma or quote, a comment, an unescaped backslash or a duplicate key, and save the file as UTF-8."
              .formatted(file, location.getLineNr(), location.getColumnNr()));
    } catch (IOException e) {
      throw new ShovelerException("Cannot read " + file + ": " + e, e);
    }
  }
}
