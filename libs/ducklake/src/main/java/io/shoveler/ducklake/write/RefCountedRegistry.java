package io.shoveler.ducklake.write;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Holds one reference-counted value per key. The caller that releases the last reference closes the
 * value.
 */
public final class RefCountedRegistry<K, V> {
  private final Map<K, V> values = new HashMap<>();
  private final Map<K, Integer> referenceCounts = new HashMap<>();

  public synchronized V acquire(K key, Supplier<V> factory) {
    V value = values.computeIfAbsent(key, _ -> factory.get());
    referenceCounts.merge(key, 1, Integer::sum);
    return value;
  }

  /**
   * Releases one reference. Returns true if it was the last, in which case the caller must close
   * the value.
   */
  public synchronized boolean release(K key) {
    if (referenceCounts.merge(key, -1, Integer::sum) > 0) {
      return false;
    }
    referenceCounts.remove(key);
    values.remove(key);
    return true;
  }
}
