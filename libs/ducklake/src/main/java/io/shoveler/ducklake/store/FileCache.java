package io.shoveler.ducklake.store;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.RemovalNotification;
import com.google.common.primitives.Ints;
import io.shoveler.core.TransientException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/** A size-bounded cache of recently used remote files on local disk. */
public final class FileCache {
  private static final int KIB = 1024;

  private final Path directory;
  private final Cache<String, Path> files;

  public FileCache(Path directory, long maxBytes) {
    this.directory = directory;
    this.files =
        CacheBuilder.newBuilder()
            .concurrencyLevel(1)
            .maximumWeight(maxBytes / KIB)
            .weigher((String _, Path file) -> Ints.saturatedCast(4 + file.toFile().length() / KIB))
            .removalListener((RemovalNotification<String, Path> notification) ->
                deleteQuietly(requireNonNull(notification.getValue())))
            .build();
  }

  /** Calls {@code writer} to create a file, and caches the file unless {@code writer} throws. */
  <T> T createFile(String location, Function<Path, T> writer) {
    Path file = directory.resolve(UUID.randomUUID() + ".parquet");
    try {
      Files.createDirectories(directory);
      T result = writer.apply(file);
      files.put(location, file);
      return result;
    } catch (IOException e) {
      throw TransientException.ofTempFileError(directory, e);
    } catch (RuntimeException e) {
      deleteQuietly(file);
      throw e;
    }
  }

  /**
   * Returns a hard link in {@code linkDirectory} to the cached file, downloading it on a cache
   * miss. The link survives eviction.
   */
  Path pinFile(String location, Path linkDirectory, Consumer<Path> downloader) {
    Path link = linkDirectory.resolve(UUID.randomUUID() + ".parquet");
    Path cachedFile = files.getIfPresent(location);
    if (cachedFile == null || !tryCreateLink(link, cachedFile)) {
      createFile(
          location,
          file -> {
            downloader.accept(file);
            return tryCreateLink(link, file);
          });
    }
    return link;
  }

  void invalidateFile(String location) {
    files.invalidate(location);
  }

  /** Creates a hard link. Returns false if {@code file} no longer exists. */
  private static boolean tryCreateLink(Path link, Path file) {
    try {
      Files.createLink(link, file);
      return true;
    } catch (NoSuchFileException _) {
      return false;
    } catch (IOException e) {
      throw TransientException.ofTempFileError(link, e);
    }
  }

  private static void deleteQuietly(Path file) {
    var _ = file.toFile().delete();
  }
}
