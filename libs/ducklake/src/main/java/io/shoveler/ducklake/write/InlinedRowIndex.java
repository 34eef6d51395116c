package io.shoveler.ducklake.write;

import io.shoveler.core.RowId;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The locations of a table's live inlined rows, by row id. The map becomes sorted on the first
 * prefix lookup.
 */
final class InlinedRowIndex {
  private Map<RowId, RowLocation.InlinedRow> locations = new HashMap<>();

  RowLocation.@Nullable InlinedRow get(RowId id) {
    return locations.get(id);
  }

  void put(RowId id, RowLocation.InlinedRow location) {
    locations.put(id, location);
  }

  /** Removes {@code id} only if it still maps to {@code location}. */
  void remove(RowId id, RowLocation.InlinedRow location) {
    locations.remove(id, location);
  }

  void clear() {
    locations.clear();
  }

  boolean isEmpty() {
    return locations.isEmpty();
  }

  Map<RowId, RowLocation.InlinedRow> asMap() {
    return Collections.unmodifiableMap(locations);
  }

  void forEachWithPrefix(List<byte[]> prefixes, BiConsumer<RowId, RowLocation> locationConsumer) {
    SortedMap<RowId, RowLocation.InlinedRow> sortedLocations =
        locations instanceof SortedMap<RowId, RowLocation.InlinedRow> sortedMap
            ? sortedMap
            : new TreeMap<>(locations);
    locations = sortedLocations;
    for (byte[] prefix : prefixes) {
      for (Map.Entry<RowId, RowLocation.InlinedRow> entry :
          sortedLocations.tailMap(new RowId(prefix)).entrySet()) {
        int mismatchIndex = Arrays.mismatch(entry.getKey().getBytes(), prefix);
        if (mismatchIndex >= 0 && mismatchIndex < prefix.length) {
          break;
        }
        locationConsumer.accept(entry.getKey(), entry.getValue());
      }
    }
  }
}
