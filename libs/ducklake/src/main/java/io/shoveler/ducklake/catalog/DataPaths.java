package io.shoveler.ducklake.catalog;

import io.shoveler.core.ShovelerException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the locations of a lake's files. Orphan file cleanup compares locations as strings, so
 * they must be normalized.
 */
public final class DataPaths {
  public static final String S3_SCHEME = "s3://";

  private static final Pattern URL_SCHEME = Pattern.compile("^[A-Za-z][A-Za-z0-9+.-]+://");
  private static final Pattern BUCKET_AND_KEY = Pattern.compile("s3://([^/]+/)+");
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z0-9_-]{1,200}");

  private DataPaths() {}

  /** Returns the canonical form of a data path, which is absolute and ends in a slash. */
  public static String normalizeDataPath(String path) {
    String directory = path.endsWith("/") ? path : path + "/";
    if (BUCKET_AND_KEY.matcher(directory).matches()) {
      return directory;
    }
    if (path.isBlank() || URL_SCHEME.matcher(path).find()) {
      throw new ShovelerException(
          "The data path '"
              + path
              + "' is neither a directory nor a URL of the form s3://bucket/prefix."
              + " Correct ducklake.data.path; for an S3-compatible store, also set ducklake.s3.endpoint.");
    }
    try {
      String absolutePath = Path.of(path).toAbsolutePath().normalize().toString();
      return absolutePath.endsWith("/") ? absolutePath : absolutePath + "/";
    } catch (InvalidPathException e) {
      throw new ShovelerException("ducklake.data.path is not a valid path: " + e.getReason(), e);
    }
  }

  /** Returns the effective data path, given the catalog's value and {@code ducklake.data.path}. */
  static String selectDataPath(@Nullable String catalogPath, @Nullable String configuredPath) {
    // DuckDB stores a relative path verbatim, so only the configuration can resolve it.
    if (catalogPath == null
        || !(URL_SCHEME.matcher(catalogPath).find() || Path.of(catalogPath).isAbsolute())) {
      if (configuredPath == null) {
        throw new ShovelerException(
            (catalogPath == null
                    ? "A new lake needs a data path"
                    : "The lake's data path is relative")
                + ". Set ducklake.data.path to the directory or s3:// URL of its files.");
      }
      return normalizeDataPath(configuredPath);
    }
    String path = normalizeDataPath(catalogPath);
    if (configuredPath != null && !normalizeDataPath(configuredPath).equals(path)) {
      throw new ShovelerException(
          "The lake keeps its files in %s, not in %s. Correct or remove ducklake.data.path."
              .formatted(path, configuredPath));
    }
    return path;
  }

  /** Resolves a path from the catalog against {@code parent}. */
  public static String resolveLocation(String parent, @Nullable String path, boolean relative) {
    if (path == null) {
      return parent;
    }
    return relative ? parent + path : path;
  }

  /** Returns the directory name for a new schema or table. */
  static String buildDirectoryName(String name, UUID uuid) {
    return (PLAIN_NAME.matcher(name).matches() ? name : uuid.toString()) + "/";
  }
}
