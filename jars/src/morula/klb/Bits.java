package morula.klb;

/** Bytes read as bits, the highest first. Reading far past the end throws ArrayIndexOutOfBoundsException. */
final class Bits {
    private final byte[] bytes;
    private int next;
    private long buffer;
    private int held;

    Bits(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Returns the next bits, at most 32, without moving on. */
    int peek(int count) {
        while (held < count) {
            buffer = buffer << 8 | bytes[next++] & 0xff;
            held += 8;
        }
        return (int) (buffer >>> held - count & (1L << count) - 1);
    }

    void skip(int count) {
        held -= count;
    }

    int read(int count) {
        int value = peek(count);
        held -= count;
        return value;
    }
}
