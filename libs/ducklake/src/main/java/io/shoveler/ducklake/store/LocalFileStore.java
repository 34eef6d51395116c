package io.shoveler.ducklake.store;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import io.shoveler.core.ShovelerException;
import io.shoveler.core.TransientException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Stores files in a directory that all writers and readers access under the same path. */
public final class LocalFileStore implements FileStore {
  /** Rejects a local data path that this process cannot write or create. */
  static void checkWritable(String dataPath) {
    Path existingAncestor = Path.of(dataPath);
    while (existingAncestor != null && !Files.exists(existingAncestor)) {
      existingAncestor = existingAncestor.getParent();
    }
    if (existingAncestor != null
        && !(Files.isDirectory(existingAncestor) && Files.isWritable(existingAncestor))) {
      throw new ShovelerException(
          existingAncestor
              + " is not a directory that this process can write. Change its permissions or ducklake.data.path.");
    }
  }

  @Override
  public <T> T writeFile(String location, Function<Path, T> writer) {
    Path file = Path.of(location);
    Path directory = requireNonNull(file.getParent());
    try {
      createDirectoriesDurably(directory);
      T result = writer.apply(file);
      syncToDisk(file);
      syncToDisk(directory);
      return result;
    } catch (IOException e) {
      throw translateException("write", location, e);
    }
  }

  @Override
  public Path getLocalFile(String location, Supplier<Path> linkDirectorySupplier) {
    Path file = Path.of(location);
    if (!Files.isReadable(file)) {
      throw new MissingFileException(
          location,
          "Every worker and reader must mount the data path at the same location; otherwise use an s3:// URL.");
    }
    return file;
  }

  @Override
  public void deleteFile(String location) {
    try {
      Files.deleteIfExists(Path.of(location));
    } catch (IOException e) {
      throw translateException("delete", location, e);
    }
  }

  @Override
  public List<StoredFileInfo> listFiles(String directory) {
    // Unlike Files.walk, this traversal tolerates concurrently deleted files.
    return Streams.stream(
            com.google.common.io.Files.fileTraverser()
                .depthFirstPreOrder(Path.of(directory).toFile()))
        .filter(java.io.File::isFile)
        .map(file -> new StoredFileInfo(file.getPath(), Instant.ofEpochMilli(file.lastModified())))
        .toList();
  }

  @Override
  public void close() {}

  private static void createDirectoriesDurably(Path directory) throws IOException {
    if (!Files.isDirectory(directory)) {
      Path parent = requireNonNull(directory.getParent());
      createDirectoriesDurably(parent);
      Files.createDirectories(directory);
      syncToDisk(parent);
    }
  }

  private static void syncToDisk(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  private static ShovelerException translateException(
      String action, String location, IOException cause) {
    String message =
        "Cannot %s %s: %s. Check the free space and the permissions of ducklake.data.path."
            .formatted(action, location, cause);
    return cause instanceof AccessDeniedException
        ? new ShovelerException(message, cause)
        : new TransientException(message, cause);
  }
}
