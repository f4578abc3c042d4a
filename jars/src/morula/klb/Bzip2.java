package morula.klb;

import java.util.Arrays;
import java.util.zip.DataFormatException;

/** Decodes bzip2, which neither Java nor plain ImageJ can. It undoes the format's steps from the last to the first. */
public final class Bzip2 {
    private static final int MAGIC = 0x425a68; // "BZh"
    private static final long BLOCK_MARK = 0x314159265359L, END_MARK = 0x177245385090L;
    private static final int BYTES_PER_LEVEL = 100_000;
    private static final int SYMBOLS_PER_SELECTOR = 50;
    /** After this many equal bytes comes a count of further ones. */
    private static final int RUN = 4;
    private static final int[] CRC = crcTable();

    private final Bits bits;
    private final byte[] plain;
    private int written;

    private Bzip2(byte[] stored, int size) {
        bits = new Bits(stored);
        plain = new byte[size];
    }

    /** Returns exactly size bytes, and throws if their number or a checksum is wrong. */
    static byte[] decode(byte[] stored, int size) throws DataFormatException {
        byte[] plain = decodeUpTo(stored, size);
        require(plain.length == size);
        return plain;
    }

    /** Decodes a stream where only a limit of the size is known. */
    public static byte[] decodeUpTo(byte[] stored, int limit) throws DataFormatException {
        try {
            return new Bzip2(stored, limit).stream();
        } catch (ArrayIndexOutOfBoundsException outOfRange) {
            // Damage leads to an index that Java checks anyway, which spares a second check in every inner loop.
            throw new DataFormatException();
        }
    }

    static void require(boolean sound) throws DataFormatException {
        if (!sound) {
            throw new DataFormatException();
        }
    }

    private byte[] stream() throws DataFormatException {
        require(bits.read(24) == MAGIC);
        int level = bits.read(8) - '0';
        require(level >= 1 && level <= 9);
        int[] column = new int[(int) Math.min(level * BYTES_PER_LEVEL, plain.length * (RUN + 1L) / RUN + 1)];
        int allChecks = 0;
        for (long mark = mark(); mark != END_MARK; mark = mark()) {
            int check = bits.read(32);
            require(mark == BLOCK_MARK && bits.read(1) == 0); // No encoder since 1999 sets the bit for "randomised".
            int origin = bits.read(24);
            int length = readColumn(column);
            require(origin < length && unsort(column, length, origin) == check);
            allChecks = Integer.rotateLeft(allChecks, 1) ^ check;
        }
        require(bits.read(32) == allChecks);
        return written == plain.length ? plain : Arrays.copyOf(plain, written);
    }

    private long mark() {
        return (long) bits.read(24) << 24 | bits.read(24);
    }

    /** Undoes the Huffman codes, the runs of zeros and move-to-front. Returns how many bytes the column has. */
    private int readColumn(int[] column) throws DataFormatException {
        byte[] recent = usedBytes();
        Huffman[] codes = new Huffman[bits.read(3)];
        byte[] selectors = selectors(bits.read(15));
        for (int i = 0; i < codes.length; i++) {
            codes[i] = new Huffman(bits, recent.length + 2);
        }
        int length = 0;
        int weight = 1;
        for (byte selector : selectors) {
            Huffman code = codes[selector];
            for (int i = 0; i < SYMBOLS_PER_SELECTOR; i++) {
                int symbol = code.read(bits);
                if (symbol <= 1) { // A digit, 1 or 2, of a run's length in base 2.
                    int end = length + (weight << symbol);
                    Arrays.fill(column, length, end, recent[0] & 0xff);
                    length = end;
                    weight <<= 1;
                } else if (symbol > recent.length) {
                    return length;
                } else {
                    column[length++] = toFront(recent, symbol - 1) & 0xff;
                    weight = 1;
                }
            }
        }
        throw new DataFormatException();
    }

    private byte[] usedBytes() {
        byte[] used = new byte[256];
        int count = 0;
        int ranges = bits.read(16);
        for (int value = 0; value < 256; value++) {
            if ((ranges & 0x8000 >> value / 16) != 0 && bits.read(1) == 1) {
                used[count++] = (byte) value;
            }
        }
        return Arrays.copyOf(used, count);
    }

    private byte[] selectors(int count) {
        byte[] recent = {0, 1, 2, 3, 4, 5};
        byte[] selectors = new byte[count];
        for (int i = 0; i < count; i++) {
            int place = 0;
            while (bits.read(1) == 1) {
                place++;
            }
            selectors[i] = toFront(recent, place);
        }
        return selectors;
    }

    private static byte toFront(byte[] recent, int place) {
        byte value = recent[place];
        System.arraycopy(recent, 0, recent, 1, place);
        recent[0] = value;
        return value;
    }

    /** Undoes the Burrows-Wheeler transform and the runs of equal bytes. Returns the checksum of what it wrote. */
    private int unsort(int[] column, int length, int origin) {
        int[] starts = new int[257];
        for (int i = 0; i < length; i++) {
            starts[column[i] + 1]++;
        }
        for (int value = 1; value < starts.length; value++) {
            starts[value] += starts[value - 1];
        }
        for (int i = 0; i < length; i++) {
            column[starts[column[i] & 0xff]++] |= i << 8; // Each byte keeps, above itself, where the next one is.
        }
        int at = written;
        int check = -1;
        for (int i = 0, entry = column[origin], last = -1, equal = 0; i < length; i++) {
            entry = column[entry >>> 8];
            int value = entry & 0xff;
            int copies = equal == RUN ? value : 1;
            if (equal == RUN) {
                equal = 0;
            } else {
                equal = value == last ? equal + 1 : 1;
                last = value;
            }
            for (; copies > 0; copies--) {
                plain[at++] = (byte) last;
                check = check << 8 ^ CRC[check >>> 24 ^ last];
            }
        }
        written = at;
        return ~check;
    }

    private static int[] crcTable() {
        int[] table = new int[256];
        for (int value = 0; value < table.length; value++) {
            table[value] = value << 24;
            for (int bit = 0; bit < 8; bit++) {
                table[value] = table[value] << 1 ^ (table[value] < 0 ? 0x04c11db7 : 0);
            }
        }
        return table;
    }
}
