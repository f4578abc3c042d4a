package morula.klb;

import static morula.klb.Header.C;
import static morula.klb.Header.T;
import static morula.klb.Header.X;
import static morula.klb.Header.Y;
import static morula.klb.Header.Z;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import morula.MorulaException;

/** An open KLB file: a header, the end offset of each block, then the blocks with x fastest. */
final class KlbFile implements AutoCloseable {
    /** Blocks this short are nearly always empty and alike, so each kind is decoded once. */
    private static final int SHORT_BLOCK_BYTES = 128;
    /** No codec makes a block this much longer. */
    private static final int MAX_GROWTH = 2, MAX_OVERHEAD_BYTES = 1024;

    final Header header;
    private final File file;
    private final RandomAccessFile input;

    KlbFile(File file) throws IOException {
        this.file = file;
        input = new RandomAccessFile(file, "r");
        try {
            header = new Header(file, read(0, Header.BYTES, "it ends inside the KLB header"));
            long start = header.firstBlockAt();
            long length = start + read(start - Long.BYTES, Long.BYTES, "it ends inside its list of blocks").getLong();
            if (length <= start || length > input.length()) {
                throw Header.damaged(file, String.format("it has %,d of its %,d bytes", input.length(), length));
            }
        } catch (IOException | MorulaException error) {
            input.close();
            throw error;
        }
    }

    /** Returns the blocks that a plane passes through, decoded on all cores. */
    Slab slab(int z, int channel, int time) throws IOException {
        int[] grid = header.grid;
        int[] step = header.block;
        int count = grid[X] * grid[Y];
        long first = (((long) (time / step[T]) * grid[C] + channel / step[C]) * grid[Z] + z / step[Z]) * count;
        long[] ends = new long[count + 1];
        int skipped = first == 0 ? 1 : 0; // The list does not hold the 0 at which the first block starts.
        read(Header.BYTES + Long.BYTES * (first - 1 + skipped), Long.BYTES * (count + 1 - skipped), "it is cut short")
                .asLongBuffer().get(ends, skipped, count + 1 - skipped);
        Slab slab = new Slab(file, header, z, channel, time);
        if (slab.bytes() > Runtime.getRuntime().maxMemory() / 2) {
            throw new OutOfMemoryError();
        }
        Map<Object, byte[]> alike = new ConcurrentHashMap<>();
        IntStream.range(0, count).parallel().forEach(n -> {
            int size = slab.blockBytes(n);
            ByteBuffer stored = stored(ends[n], ends[n + 1], size);
            slab.blocks[n] = stored.limit() < SHORT_BLOCK_BYTES
                    ? alike.computeIfAbsent(Arrays.asList(size, stored), key -> decode(stored.array(), size))
                    : decode(stored.array(), size);
        });
        return slab;
    }

    @Override
    public void close() throws IOException {
        input.close();
    }

    static MorulaException unreadable(File file, IOException error) {
        return new MorulaException("Cannot read " + file + ": " + error.getMessage()
                + ". Check the path, and that its drive is connected.");
    }

    private ByteBuffer stored(long start, long end, int size) {
        if (start < 0 || end <= start || end - start > MAX_GROWTH * (long) size + MAX_OVERHEAD_BYTES) {
            throw Header.damaged(file, "its list of blocks is out of order");
        }
        try {
            return read(header.firstBlockAt() + start, end - start, "its list of blocks is out of order");
        } catch (IOException error) {
            throw unreadable(file, error);
        }
    }

    private synchronized ByteBuffer read(long at, long count, String otherwise) throws IOException {
        if (at < 0 || at > input.length() - count || count > Integer.MAX_VALUE) {
            throw Header.damaged(file, otherwise);
        }
        byte[] bytes = new byte[(int) count];
        input.seek(at);
        input.readFully(bytes);
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private byte[] decode(byte[] stored, int size) {
        try {
            byte[] plain = header.codec == Header.UNCOMPRESSED ? stored
                    : header.codec == Header.BZIP2 ? Bzip2.decode(stored, size) : inflate(stored, size);
            if (plain.length != size) {
                throw new DataFormatException();
            }
            return plain;
        } catch (DataFormatException error) {
            throw Header.damaged(file, "a block cannot be decoded");
        }
    }

    private static byte[] inflate(byte[] stored, int size) throws DataFormatException {
        Inflater inflater = new Inflater();
        try {
            byte[] plain = new byte[size];
            inflater.setInput(stored);
            if (inflater.inflate(plain) != size || inflater.inflate(new byte[1]) != 0 || !inflater.finished()) {
                throw new DataFormatException();
            }
            return plain;
        } finally {
            inflater.end();
        }
    }
}
