package io.shoveler.ducklake.index;

import io.shoveler.core.Position;
import io.shoveler.core.RowId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sorted index of one data file, from row id to position and row number. Entries are stored in
 * blocks, and each is delta-encoded against the previous entry. The first id of each block stays on
 * the heap.
 */
public final class FileIndex {
  private static final int ENTRIES_PER_BLOCK = 32;

  private final IndexBlockStore blockStore;
  private final RowIdBloomFilter bloomFilter;
  private final BlockFirstIds firstIds;
  private final long[] blockOffsets;

  private FileIndex(FileIndexBuilder builder) {
    this.blockStore = builder.blockStore;
    this.bloomFilter = builder.bloomFilter;
    this.firstIds = new BlockFirstIds(builder.firstIds);
    this.blockOffsets = builder.blockOffsets;
  }

  /** Returns the indexes of the keys in {@code [fromIndex, toIndex)} that pass the Bloom filter. */
  public int[] findCandidates(LookupKeys lookupKeys, int fromIndex, int toIndex) {
    return bloomFilter.findCandidates(lookupKeys, fromIndex, toIndex);
  }

  public FileIndexCursor openCursor() {
    return new FileIndexCursor();
  }

  long getHeapBytes() {
    return bloomFilter.getSizeBytes()
        + blockStore.getHeapBytes()
        + firstIds.getHeapBytes()
        + (long) blockOffsets.length * Long.BYTES;
  }

  boolean canMoveToDisk() {
    return blockStore.canMoveToDisk();
  }

  /**
   * Moves the blocks to disk if they are large enough, and returns the number of heap bytes freed.
   */
  long moveToDisk() {
    return blockStore.moveToDisk();
  }

  long getDiskBytes() {
    return blockStore.getDiskBytes();
  }

  void close() {
    blockStore.close();
  }

  /** Builds an index from entries that are added in row id order. */
  public static final class FileIndexBuilder {
    private final IndexBlockStore blockStore;
    private final RowIdBloomFilter bloomFilter;
    private final List<byte[]> firstIds = new ArrayList<>();
    private final long[] blockOffsets;
    private byte[] lastId = {};
    private Position lastPosition = Position.ZERO;
    private int lastRowNumber;
    private int entryCount;

    FileIndexBuilder(IndexBlockStore blocks, int rowCount) {
      this.blockStore = blocks;
      this.bloomFilter = new RowIdBloomFilter(rowCount);
      this.blockOffsets = new long[rowCount / ENTRIES_PER_BLOCK + 2];
    }

    /**
     * Adds an entry from column values, which may be null in a row that a foreign writer inserted.
     */
    public void addRow(@Nullable Object rowIdValue, @Nullable Object positionValue, int rowNumber) {
      addEntry(new RowId(toRowIdBytes(rowIdValue)), toPosition(positionValue), rowNumber);
    }

    public void addEntry(RowId rowId, Position position, int rowNumber) {
      byte[] id = rowId.getBytes();

      if (entryCount++ % ENTRIES_PER_BLOCK == 0) {
        blockOffsets[firstIds.size()] = blockStore.getSizeBytes();
        firstIds.add(id);

        lastId = new byte[0];
        lastPosition = Position.ZERO;
        lastRowNumber = 0;
      }
      int mismatchIndex = Arrays.mismatch(id, lastId);
      int prefixLength = mismatchIndex < 0 ? id.length : mismatchIndex;
      blockStore.writeVarLong(prefixLength);
      blockStore.writeVarLong(id.length - prefixLength);
      for (int i = prefixLength; i < id.length; i++) {
        blockStore.writeByte(id[i]);
      }
      blockStore.writeVarLong(rowNumber - lastRowNumber);
      blockStore.writeVarLong(position.epoch() - lastPosition.epoch());
      blockStore.writeVarLong(position.transaction() - lastPosition.transaction());
      blockStore.writeVarLong(position.ordinal() - lastPosition.ordinal());
      bloomFilter.add(rowId);
      lastId = id;
      lastPosition = position;
      lastRowNumber = rowNumber;
    }

    FileIndex build() {
      blockOffsets[firstIds.size()] = blockStore.getSizeBytes();
      blockStore.finishWriting();
      return new FileIndex(this);
    }
  }

  /** Returns the bytes of a {@code _row_id} value, or an empty array if it is null. */
  public static byte[] toRowIdBytes(@Nullable Object value) {
    return value instanceof byte[] bytes ? bytes : new byte[0];
  }

  /**
   * Decodes a {@code _position} value, or returns {@link Position#ZERO} if it is null or malformed.
   */
  public static Position toPosition(@Nullable Object value) {
    return value instanceof byte[] bytes && bytes.length == Position.BYTES
        ? Position.fromBytes(bytes)
        : Position.ZERO;
  }

  /**
   * Iterates over the entries. A flushed file can have several entries for one id, of which at most
   * one is live.
   */
  public final class FileIndexCursor {
    private byte[] blockData = new byte[1024];
    private byte[] id = new byte[32];
    private int blockIndex = -1;
    private int blockLength;
    private int readOffset;
    private int idLength;
    private int rowNumber;
    private long epoch;
    private long transaction;
    private long ordinal;

    private FileIndexCursor() {}

    /**
     * Moves to the first entry whose id is at least {@code targetId}, and returns whether there is
     * one.
     */
    public boolean seekToRowId(byte[] targetId) {
      int startBlockIndex = firstIds.findBlockBefore(targetId);
      if (startBlockIndex != blockIndex || compareTo(targetId) >= 0) {
        loadBlock(startBlockIndex);
      }
      while (next()) {
        if (compareTo(targetId) >= 0) {
          return true;
        }
      }
      return false;
    }

    /** Moves to the next entry, and returns whether there is one. */
    public boolean next() {
      if (readOffset == blockLength) {
        if (blockIndex + 1 >= firstIds.getBlockCount()) {
          return false;
        }
        loadBlock(blockIndex + 1);
      }
      int prefixLength = (int) readVarLong();
      int suffixLength = (int) readVarLong();
      idLength = prefixLength + suffixLength;
      if (id.length < idLength) {
        id = Arrays.copyOf(id, 2 * idLength);
      }
      for (int i = prefixLength; i < idLength; i++) {
        id[i] = blockData[readOffset++];
      }
      rowNumber += (int) readVarLong();
      epoch += readVarLong();
      transaction += readVarLong();
      ordinal += readVarLong();
      return true;
    }

    public boolean hasRowId(byte[] targetId) {
      return compareTo(targetId) == 0;
    }

    public boolean startsWith(byte[] prefix) {
      return idLength >= prefix.length
          && Arrays.equals(id, 0, prefix.length, prefix, 0, prefix.length);
    }

    public RowId getRowId() {
      return new RowId(Arrays.copyOf(id, idLength));
    }

    public int getRowNumber() {
      return rowNumber;
    }

    public Position getPosition() {
      return new Position(epoch, transaction, ordinal);
    }

    private int compareTo(byte[] targetId) {
      return Arrays.compareUnsigned(id, 0, idLength, targetId, 0, targetId.length);
    }

    private void loadBlock(int targetBlockIndex) {
      if (targetBlockIndex != blockIndex) {
        blockLength = (int) (blockOffsets[targetBlockIndex + 1] - blockOffsets[targetBlockIndex]);
        blockData = blockData.length < blockLength ? new byte[blockLength] : blockData;
        blockStore.readBytes(blockOffsets[targetBlockIndex], blockData, blockLength);
        blockIndex = targetBlockIndex;
      }
      readOffset = 0;
      rowNumber = 0;
      epoch = 0;
      transaction = 0;
      ordinal = 0;
    }

    private long readVarLong() {
      long bits = 0;
      for (int shift = 0; ; shift += 7) {
        byte nextByte = blockData[readOffset++];
        bits |= (nextByte & 0x7FL) << shift;
        if (nextByte >= 0) {
          return bits >>> 1 ^ -(bits & 1);
        }
      }
    }
  }
}
