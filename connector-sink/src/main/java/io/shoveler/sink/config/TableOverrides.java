package io.shoveler.sink.config;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Maps;
import io.shoveler.connect.events.DecodeOptions;
import io.shoveler.core.ColumnType;
import io.shoveler.core.NameSuggester;
import io.shoveler.core.TableName;
import io.shoveler.core.TypeNameParser;
import io.shoveler.core.change.SourceTableId;
import io.shoveler.engine.schema.TableSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses and validates the {@code table.<name>.<option>} settings. */
public final class TableOverrides {
  private static final String PREFIX = "table.";

  /** A comma inside parentheses or double quotes does not end an item. */
  private static final Pattern ITEM_PATTERN = Pattern.compile("(?:\"[^\"]*\"|\\([^()]*\\)|[^,])++");

  private static final Pattern PAIR_PATTERN =
      Pattern.compile(
          "((?:\"[^\"]*+\")++|[^:=]++)\\s*+[:=]\\s*+(.*)|((?:\"[^\"]*+\")++|\\S++)\\s++(.+)",
          Pattern.DOTALL);

  private static final Map<String, Function<String, Object>> OPTION_PARSERS =
      Map.of(
          "id-columns", TableOverrides::parseColumnNames,
          "exclude-columns", TableOverrides::parseColumnNames,
          "partition-by", TableOverrides::splitItems,
          "column-types", TableOverrides::parseColumnTypes,
          "renamed-columns", TableOverrides::parsePairs,
          "backfill", TableOverrides::parsePairs,
          "delete-mode", TableOverrides::isSoftDelete);

  private final Map<String, String> settings;

  TableOverrides(Map<String, String> settings) {
    this.settings = settings;
  }

  /** Returns the error message of each invalid {@code table.*} key in {@code settings}. */
  public static Map<String, String> validateSettings(Map<String, String> settings) {
    Map<String, String> errors = new TreeMap<>();
    settings.forEach((key, value) -> {
      if (key.startsWith(PREFIX) && !key.equals(SinkConfig.TABLE_NAME_FORMAT)) {
        Function<String, Object> parser =
            key.lastIndexOf('.') > PREFIX.length()
                ? OPTION_PARSERS.get(key.substring(key.lastIndexOf('.') + 1))
                : null;
        try {
          if (parser == null) {
            throw new IllegalArgumentException(
                "the key must be table.<name>.<option>, where the option is one of "
                    + new TreeSet<>(OPTION_PARSERS.keySet())
                    + NameSuggester.findClosestName(
                            key.substring(key.lastIndexOf('.') + 1), OPTION_PARSERS.keySet())
                        .map(option -> "; " + option + " is the nearest")
                        .orElse(""));
          }
          var _ = parser.apply(requireNonNullElse(value, ""));
        } catch (IllegalArgumentException e) {
          errors.put(key, "Invalid setting " + key + ": " + e.getMessage() + ".");
        }
      }
    });
    return errors;
  }

  TableSettings getTableSettings(
      SourceTableId tableId, TableName targetTable, boolean historyEnabled) {
    UnaryOperator<String> optionLookup = name -> getOption(tableId, targetTable, name);
    Map<String, String> oldNames = new HashMap<>();
    parsePairs(optionLookup.apply("renamed-columns"))
        .forEach((oldName, newName) -> oldNames.put(newName, oldName));
    return new TableSettings(
        parseColumnTypes(optionLookup.apply("column-types")),
        Set.copyOf(parseColumnNames(optionLookup.apply("exclude-columns"))),
        oldNames,
        parsePairs(optionLookup.apply("backfill")),
        splitItems(optionLookup.apply("partition-by")),
        isSoftDelete(optionLookup.apply("delete-mode")),
        historyEnabled);
  }

  DecodeOptions.TableDecodeOptions getDecodeOptions(SourceTableId tableId, TableName targetTable) {
    TableSettings tableSettings = getTableSettings(tableId, targetTable, false);
    return new DecodeOptions.TableDecodeOptions(
        parseColumnNames(getOption(tableId, targetTable, "id-columns")),
        tableSettings.columnTypes()::containsKey,
        tableSettings.excludeColumns()::contains,
        !tableSettings.columnTypes().isEmpty());
  }

  /**
   * Returns the names by which settings can refer to a table: its target or source name, with or
   * without the schema.
   */
  static List<String> getCandidateNames(SourceTableId tableId, TableName targetTable) {
    return List.of(
        targetTable.toString(),
        tableId.schema() + "." + tableId.table(),
        targetTable.name(),
        tableId.table());
  }

  private String getOption(SourceTableId tableId, TableName targetTable, String option) {
    return getCandidateNames(tableId, targetTable).stream()
        .map(name -> settings.get(PREFIX + name + "." + option))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse("");
  }

  private static List<String> splitItems(String text) {
    return ITEM_PATTERN
        .matcher(text)
        .results()
        .map(item -> item.group().strip())
        .filter(item -> !item.isEmpty())
        .toList();
  }

  private static List<String> parseColumnNames(String text) {
    List<String> names = splitItems(text).stream().map(TableOverrides::stripQuotes).toList();
    if (Set.copyOf(names).size() < names.size()) {
      throw new IllegalArgumentException("the list names a column twice");
    }
    return names;
  }

  private static Map<String, String> parsePairs(String text) {
    Map<String, String> pairs = new HashMap<>();
    for (String item : splitItems(text)) {
      Matcher matcher = PAIR_PATTERN.matcher(item);
      if (!matcher.matches()) {
        throw new IllegalArgumentException("'" + item + "' is not of the form column:value");
      }
      int keyGroup = matcher.group(1) != null ? 1 : 3;
      pairs.put(
          stripQuotes(matcher.group(keyGroup).strip()), stripQuotes(matcher.group(keyGroup + 1)));
    }
    return pairs;
  }

  private static Map<String, ColumnType> parseColumnTypes(String text) {
    return Map.copyOf(Maps.transformValues(parsePairs(text), TypeNameParser::parseType));
  }

  private static boolean isSoftDelete(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT)) {
      case "", "hard" -> false;
      case "soft" -> true;
      default -> throw new IllegalArgumentException("'" + text + "' is neither hard nor soft");
    };
  }

  private static String stripQuotes(String name) {
    return name.length() >= 2 && name.startsWith("\"") && name.endsWith("\"")
        ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
        : name;
  }
}
