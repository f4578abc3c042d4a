package morula.klb;

import java.util.Arrays;
import java.util.zip.DataFormatException;

/** One of a bzip2 block's canonical Huffman codes. */
final class Huffman {
    private static final int MAX_BITS = 20;
    /** Codes up to this length are found by one look-up. */
    private static final int QUICK_BITS = 10;
    private static final int LENGTH_BITS = 5;

    /** For each beginning, the symbol and then its length; 0 where the code is longer. */
    private final int[] quick = new int[1 << QUICK_BITS];
    /** For each length, the first code that is too large, and what turns a code into a place in symbols. */
    private final int[] limit = new int[MAX_BITS + 1];
    private final int[] shift = new int[MAX_BITS + 1];
    private final int[] symbols;

    /** Reads the length of each symbol's code, which is stored as steps up or down from the one before. */
    Huffman(Bits bits, int count) throws DataFormatException {
        int[] lengths = new int[count];
        for (int symbol = 0, length = bits.read(LENGTH_BITS); symbol < count; symbol++) {
            while (bits.read(1) == 1) {
                length += 1 - 2 * bits.read(1);
            }
            Bzip2.require(length >= 1 && length <= MAX_BITS);
            lengths[symbol] = length;
        }
        symbols = new int[count];
        for (int length = 1, code = 0, placed = 0; length <= MAX_BITS; length++, code <<= 1) {
            shift[length] = placed - code;
            for (int symbol = 0; symbol < count; symbol++) {
                if (lengths[symbol] == length) {
                    Bzip2.require(code < 1 << length);
                    int spare = QUICK_BITS - length;
                    if (spare >= 0) {
                        Arrays.fill(quick, code << spare, code + 1 << spare, symbol << LENGTH_BITS | length);
                    }
                    symbols[placed++] = symbol;
                    code++;
                }
            }
            limit[length] = code;
        }
    }

    int read(Bits bits) {
        int ahead = bits.peek(MAX_BITS);
        int found = quick[ahead >>> MAX_BITS - QUICK_BITS];
        if (found != 0) {
            bits.skip(found & (1 << LENGTH_BITS) - 1);
            return found >>> LENGTH_BITS;
        }
        int length = QUICK_BITS + 1;
        while (ahead >>> MAX_BITS - length >= limit[length]) {
            length++;
        }
        bits.skip(length);
        return symbols[(ahead >>> MAX_BITS - length) + shift[length]];
    }
}
