package io.shoveler.stack;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Installs plugins in the layout that a worker's {@code plugin.path} requires: one directory per
 * plugin.
 */
final class PluginInstaller {
  private PluginInstaller() {}

  static Path installPlugins(List<Path> plugins, Path pluginDirectory) {
    try {
      Files.createDirectories(pluginDirectory);
      for (int i = 0; i < plugins.size(); i++) {
        Path plugin = plugins.get(i);
        if (!Files.exists(plugin)) {
          throw new IllegalStateException(plugin + " is missing. Build it with `mvn package`.");
        } else if (Files.isDirectory(plugin)) {
          copyDirectory(plugin, pluginDirectory.resolve("plugin-" + i));
        } else {
          try (FileSystem archive = FileSystems.newFileSystem(plugin)) {
            copyDirectory(archive.getPath("/"), pluginDirectory);
          }
        }
      }
      return pluginDirectory;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void copyDirectory(Path sourceDirectory, Path targetDirectory) throws IOException {
    try (Stream<Path> files = Files.walk(sourceDirectory)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        Path targetFile = targetDirectory.resolve(sourceDirectory.relativize(file).toString());
        Files.createDirectories(targetFile.getParent());
        Files.copy(file, targetFile);
      }
    }
  }
}
