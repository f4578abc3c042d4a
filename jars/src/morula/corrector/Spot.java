package morula.corrector;

import morula.python.Message;

/** A point of one frame in voxels (z, y, x), where a whole number is a voxel's centre, and the nucleus meant, or 0. */
final class Spot {
    final int t;
    final double[] point;
    final int label;

    Spot(Message fields) {
        t = fields.integer("t");
        point = fields.numbers("point");
        label = (int) (long) fields.number("label"); // Labels are unsigned.
    }

    /** Null where the message has no such field. */
    static Spot in(Message message, String name) {
        return message.has(name) ? new Spot(message.message(name)) : null;
    }
}
