package io.shoveler.ducklake.index;

import io.shoveler.core.TransientException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Stores the encoded blocks of an index, either on the heap or in an unlinked temporary file. */
final class IndexBlockStore implements AutoCloseable {
  // A smaller index stays on the heap, because it does not justify a file descriptor.
  private static final int MIN_SPILL_BYTES = 256 << 10;

  private final Path directory;
  private final long maxHeapBytes;
  private byte[] buffer = new byte[256];
  private int bufferedBytes;
  private long spilledBytes;
  private @Nullable RandomAccessFile file;
  private boolean closed;

  IndexBlockStore(Path directory, long maxHeapBytes) {
    this.directory = directory;
    this.maxHeapBytes = Math.max(MIN_SPILL_BYTES, Math.min(maxHeapBytes, 1 << 30));
  }

  void writeByte(int value) {
    if (bufferedBytes == buffer.length) {
      if (2L * bufferedBytes <= maxHeapBytes) {
        buffer = Arrays.copyOf(buffer, 2 * bufferedBytes);
      } else {
        spillBuffer();
      }
    }
    buffer[bufferedBytes++] = (byte) value;
  }

  /** Writes a zigzag-encoded varint, so that small deltas of either sign take few bytes. */
  void writeVarLong(long value) {
    long remainingBits = value << 1 ^ value >> 63;
    for (; remainingBits >>> 7 != 0; remainingBits >>>= 7) {
      writeByte((int) remainingBits | 0x80);
    }
    writeByte((int) remainingBits);
  }

  long getSizeBytes() {
    return spilledBytes + bufferedBytes;
  }

  void finishWriting() {
    if (file != null) {
      spillBuffer();
    }
    buffer = Arrays.copyOf(buffer, bufferedBytes);
  }

  synchronized boolean canMoveToDisk() {
    return !closed && bufferedBytes >= MIN_SPILL_BYTES;
  }

  /**
   * Moves the blocks to disk if they are large enough, and returns the number of heap bytes freed.
   */
  synchronized long moveToDisk() {
    int freedBytes = canMoveToDisk() ? bufferedBytes : 0;
    if (freedBytes > 0) {
      spillBuffer();
      buffer = new byte[0];
    }
    return freedBytes;
  }

  synchronized long getHeapBytes() {
    return bufferedBytes;
  }

  synchronized long getDiskBytes() {
    return spilledBytes;
  }

  synchronized void readBytes(long offset, byte[] destination, int length) {
    if (spilledBytes == 0) {
      System.arraycopy(buffer, (int) offset, destination, 0, length);
      return;
    }
    if (closed || file == null) {
      throw new TransientException(
          "A row index was evicted while in use. Increase ducklake.index.memory.bytes or ducklake.scratch.bytes.");
    }
    try {
      file.seek(offset);
      file.readFully(destination, 0, length);
    } catch (IOException e) {
      throw TransientException.ofTempFileError(directory, e);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw TransientException.ofTempFileError(directory, e);
    }
  }

  private void spillBuffer() {
    try {
      if (file == null) {
        Path path = Files.createTempFile(Files.createDirectories(directory), "index", null);
        file = new RandomAccessFile(path.toFile(), "rw");
        // Unlink the file, so that its space is reclaimed on close or on any process exit.
        Files.delete(path);
      }
      file.seek(spilledBytes);
      file.write(buffer, 0, bufferedBytes);
      spilledBytes += bufferedBytes;
      bufferedBytes = 0;
    } catch (IOException e) {
      throw TransientException.ofTempFileError(directory, e);
    }
  }
}
