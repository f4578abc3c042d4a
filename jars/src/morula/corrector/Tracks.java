package morula.corrector;

import java.awt.Color;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import morula.python.Message;

/** The lineage as Python laid it out (fiji/corrector/tree.py). Each array has an entry for each track. */
final class Tracks implements Legend {
    static final int NONE = -1;
    /** Where each of a nucleus's numbers is in its record. */
    private static final int T = 0;
    private static final int LABEL = 4;
    private static final int TRACK = 8;
    private static final int PARENT = 12;
    private static final int COLOUR = 16;
    private static final int PLACE = 20;
    private static final int RADIUS = 32;
    private static final int RECORD_BYTES = 36;

    final int[] first;
    final int[] last;
    final int[] parent;
    final double[] row;
    final int[] doubtTrack;
    final int[] doubtTime;
    /** Micrometres from the embryo's middle to its edge. */
    final double reach;
    /** What the colours mean: each entry has a `text` and a `colour`. */
    final List<Message> key;
    private final int[] colour;
    private final int[] cell;
    private final List<?> names;
    /** Sorted by frame and label. */
    private final ByteBuffer nuclei;

    Tracks(Message tree, byte[] records) {
        first = tree.integers("first");
        last = tree.integers("last");
        parent = tree.integers("parent");
        row = tree.numbers("row");
        colour = tree.integers("colour");
        cell = tree.integers("cell");
        names = tree.list("name");
        doubtTrack = tree.integers("doubt_track");
        doubtTime = tree.integers("doubt_time");
        reach = tree.number("reach_um");
        key = tree.messages("key");
        nuclei = ByteBuffer.wrap(records).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** The place among all nuclei of the first one in this frame or a later one. */
    int firstFrom(int t) {
        return search(order(t, 0));
    }

    /** A nucleus's place among all, or NONE. */
    int find(int t, int label) {
        int found = search(order(t, label));
        return found < count() && frameOf(found) == t && field(found, LABEL) == label ? found : NONE;
    }

    int of(int t, int label) {
        return trackOf(find(t, label));
    }

    int trackOf(int nucleus) {
        return nucleus == NONE ? NONE : field(nucleus, TRACK);
    }

    int frameOf(int nucleus) {
        return field(nucleus, T);
    }

    int parentOf(int nucleus) {
        return field(nucleus, PARENT);
    }

    double radiusOf(int nucleus) {
        return nuclei.getFloat(nucleus * RECORD_BYTES + RADIUS);
    }

    /** Micrometres from the embryo's middle along a direction, with its turns undone. */
    double along(int nucleus, double[] direction) {
        double sum = 0;
        for (int axis = 0; axis < direction.length; axis++) {
            sum += direction[axis] * nuclei.getFloat(nucleus * RECORD_BYTES + PLACE + axis * Float.BYTES);
        }
        return sum;
    }

    /** White for a nucleus that is not tracked yet. */
    Color nucleusColour(int nucleus) {
        return nucleus == NONE ? Color.WHITE : new Color(field(nucleus, COLOUR));
    }

    Color colour(int track) {
        return new Color(colour[track]);
    }

    String name(int track) {
        return track == NONE ? "" : (String) names.get(track);
    }

    boolean isCell(int track) {
        return track == NONE || cell[track] != 0;
    }

    @Override
    public Color colour(int t, int label) {
        return nucleusColour(find(t, label));
    }

    @Override
    public boolean isDashed(int t, int label) {
        return !isCell(of(t, label));
    }

    @Override
    public boolean isNumbered() {
        return true;
    }

    private int count() {
        return nuclei.capacity() / RECORD_BYTES;
    }

    private int field(int nucleus, int offset) {
        return nuclei.getInt(nucleus * RECORD_BYTES + offset);
    }

    private int search(long wanted) {
        int low = 0;
        for (int high = count(); low < high;) {
            int middle = (low + high) >>> 1;
            if (order(frameOf(middle), field(middle, LABEL)) < wanted) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private static long order(int t, int label) {
        return (long) t << Integer.SIZE | Integer.toUnsignedLong(label);
    }
}
