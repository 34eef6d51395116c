package io.shoveler.streams;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.Sql;
import io.shoveler.core.TableName;
import io.shoveler.streams.compiler.RefreshMode;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The user's definition of a stream table.
 *
 * @param schedule the interval between refreshes, or zero to refresh in the transaction of each
 *     change
 * @param publish whether to maintain a lake table with the same name and rows
 */
public record StreamDefinition(
    TableName name, String query, Duration schedule, RefreshMode mode, boolean publish) {
  public static final String IMMEDIATE = "immediate";

  private static final Pattern DURATION_PATTERN =
      Pattern.compile(
          "(?:(\\d{1,5})d)?(?:(\\d{1,6})h)?(?:(\\d{1,8})m)?(?:(\\d{1,9})s)?(?:(\\d{1,9})ms)?");
  private static final long[] MILLIS_PER_UNIT = {86_400_000, 3_600_000, 60_000, 1000, 1};

  public StreamDefinition {
    for (String part : List.of(name.schema(), name.name())) {
      if (part.isEmpty() || part.indexOf(0) >= 0 || Utf8.encodedLength(part) > Sql.MAX_NAME_BYTES) {
        throw new ShovelerException(
            "Stream table " + name + " needs a schema and a name of 1 to 63 bytes each.");
      }
    }
    if (name.schema().matches("shoveler|shoveler_stream.*|pg_.*|information_schema")) {
      throw new ShovelerException(
          "Stream table "
              + name
              + " is in reserved schema "
              + name.schema()
              + ". Use a different schema.");
    }
    query = query.strip();
  }

  /** Defines a stream table that is not published. */
  public StreamDefinition(TableName name, String query, Duration schedule, RefreshMode mode) {
    this(name, query, schedule, mode, false);
  }

  /**
   * Parses {@code schema.name}, or an unqualified name in {@code public}, without case folding or
   * unquoting.
   */
  public static TableName parseName(String name) {
    int dotIndex = name.indexOf('.');
    return dotIndex < 0
        ? new TableName("public", name)
        : new TableName(name.substring(0, dotIndex), name.substring(dotIndex + 1));
  }

  /** Parses {@code immediate}, or a duration such as {@code 30s}. */
  public static Duration parseSchedule(String text) {
    String schedule = Ascii.toLowerCase(text.replace(" ", ""));
    Matcher matcher = DURATION_PATTERN.matcher(schedule);
    long millis = 0;
    for (int i = 0; i < MILLIS_PER_UNIT.length && matcher.matches(); i++) {
      millis += Long.parseLong(requireNonNullElse(matcher.group(i + 1), "0")) * MILLIS_PER_UNIT[i];
    }
    if (millis == 0 && !schedule.equals(IMMEDIATE)) {
      throw new ShovelerException(
          "'"
              + text
              + "' is not a schedule. Use immediate, or a duration such as 500ms, 30s or 1h30m.");
    }
    return Duration.ofMillis(millis);
  }

  boolean hasSameQueryAndMode(StreamDefinition other) {
    return query.equals(other.query) && mode == other.mode;
  }
}
