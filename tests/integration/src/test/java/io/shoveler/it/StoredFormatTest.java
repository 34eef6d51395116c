package io.shoveler.it;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.google.common.io.Resources;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaMember;
import io.shoveler.core.Json;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Pins the JSON that is stored, sent or printed to the golden file. */
class StoredFormatTest {
  private record GoldenJson(String className, String json) {}

  /** The comparison includes the property order, because some JSON texts are join keys. */
  @ParameterizedTest
  @MethodSource("provideGoldenJson")
  void readsAndWritesGoldenJson(String className, String json) {
    Class<?> type =
        ProductionClasses.ALL.stream()
            .filter(candidate -> candidate.getSimpleName().equals(className))
            .collect(onlyElement())
            .reflect();
    Class<?> storedType = type.isEnum() ? type.arrayType() : type;
    assertThat(Json.serialize(Json.deserialize(json, storedType))).isEqualTo(json);
  }

  @Test
  void hasGoldenJsonForEverySerializedClass() throws IOException {
    List<String> serializedClasses =
        ProductionClasses.ALL.stream()
            .filter(type -> findJsonMembers(type).findAny().isPresent())
            .map(JavaClass::getSimpleName)
            .toList();
    assertThat(serializedClasses).isNotEmpty();
    assertThat(readGoldenFile()).extracting(GoldenJson::className).containsAll(serializedClasses);
  }

  @Test
  void namesEveryPropertyExplicitly() {
    assertThat(ProductionClasses.ALL.stream().flatMap(StoredFormatTest::findJsonMembers))
        .isNotEmpty()
        .noneMatch(member -> member.getAnnotationOfType(JsonProperty.class).value().isEmpty());
  }

  static Stream<Arguments> provideGoldenJson() throws IOException {
    return readGoldenFile().stream()
        .map(golden -> argumentSet(golden.className(), golden.className(), golden.json()));
  }

  private static Stream<JavaMember> findJsonMembers(JavaClass type) {
    return type.getMembers().stream().filter(member -> member.isAnnotatedWith(JsonProperty.class));
  }

  private static List<GoldenJson> readGoldenFile() throws IOException {
    return Resources.readLines(
            Resources.getResource(StoredFormatTest.class, "golden-formats.txt"), UTF_8)
        .stream()
        .filter(line -> !line.startsWith("#"))
        .map(line -> line.split(" ", 2))
        .map(parts -> new GoldenJson(parts[0], parts[1]))
        .toList();
  }
}
