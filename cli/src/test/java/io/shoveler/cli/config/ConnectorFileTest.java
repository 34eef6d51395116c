package io.shoveler.cli.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shoveler.core.Json;
import io.shoveler.core.ShovelerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the parsing of connector files and the resolution of their placeholders. */
class ConnectorFileTest {
  @TempDir private Path tempDirectory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"name\":\" sink \",\"config\":{\"connector.class\":\"Ü\",\"tasks.max\":\"2\"}}",
        "\ufeff{\r\n\"name\": \"sink\",\r\n\"connector.class\": \"Ü\",\r\n\"tasks.max\": 2\r\n}\r\n",
        "{\"connector.class\":\"Ü\",\"tasks.max\":2,\"unset\":null}"
      })
  void readsEachSupportedFormat(String json) throws IOException {
    var expected = Map.of("name", "sink", "connector.class", "Ü", "tasks.max", "2");
    assertThat(writeAndReadFile(json.getBytes(UTF_8))).isEqualTo(expected);
    assertThat(writeAndReadFile(json.replace("\ufeff", "").getBytes(UTF_16))).isEqualTo(expected);
  }

  @Test
  void resolvesPlaceholdersButNotNameFormats() throws IOException {
    Path secretsFile = Files.writeString(tempDirectory.resolve("my secrets"), "password=a$1${b}");
    String json =
        Json.serialize(
            Map.of(
                "connector.class", "C",
                "path", "${env:PATH}",
                "password", "${file:" + secretsFile + ":password}",
                "table.name.format", "${schema}.${table}"));
    assertThat(writeAndReadFile(json.getBytes(UTF_8)))
        .containsEntry("path", System.getenv("PATH"))
        .containsEntry("password", "a$1${b}")
        .containsEntry("table.name.format", "${schema}.${table}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"connector.class":"C","p":hunter2}                 | not valid JSON at line 1
          {"connector.class":"C","p":"hunter2","p":"other"}   | not valid JSON at line 1
          {"connector.class":"C","p":["hunter2"]}             | "p" must be a string
          {"connector.class":"C","p":"${env:NO_SUCH_NAME}"}   | "p" contains ${env:NO_SUCH_NAME}
          {"connector.class":"C","p":"${file:no-such:key}"}   | "p" contains ${file:no-such:key}
          {"p":"hunter2"}                                     | no "connector.class"
          []                                                  | no "connector.class"
          """)
  void reportsErrorsWithoutQuotingSecrets(String json, String expectedMessage) {
    assertThatThrownBy(() -> writeAndReadFile(json.getBytes(UTF_8)))
        .isInstanceOf(ShovelerException.class)
        .hasMessageContainingAll("sink.json", expectedMessage)
        .hasMessageNotContaining("hunter2");
  }

  private Map<String, String> writeAndReadFile(byte[] content) throws IOException {
    return ConnectorFile.readResolved(Files.write(tempDirectory.resolve("sink.json"), content));
  }
}
