package morula.corrector;

import static morula.corrector.Frames.X;
import static morula.corrector.Frames.Y;
import static morula.corrector.Frames.Z;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.geom.AffineTransform;
import java.util.Arrays;
import morula.python.Message;

/** A small picture around one nucleus or place, in that nucleus's own frame (fiji/corrector/tiles.py). */
final class Tile {
    /** Over a picture of the last selection, while a slow disk has not given the next. */
    private static final Color OUT_OF_DATE = new Color(0, 0, 0, 110);

    private final Workbench bench;
    private final int rank;
    private String wanted = "";
    /** The picture on show, and what it was read for. */
    private Picture picture;
    private String shown = "";
    private Message fields;
    private Spot spot;
    private double reach;

    Tile(Workbench bench, int rank) {
        this.bench = bench;
        this.rank = rank;
    }

    /** Reads the picture if its place has changed, or if `again`. With null, the tile is empty. */
    void update(Message next, boolean again, Runnable arrived) {
        Spot at = next == null ? null : new Spot(next);
        String name = at == null ? "" : next.text("plane") + next.text("title") + at.t + " " + at.label
                + Arrays.toString(at.point);
        if (name.equals(wanted) && !again) {
            return;
        }
        wanted = name;
        if (at == null) {
            picture = null;
            return;
        }
        int across = "zyx".indexOf(next.text("plane").charAt(0));
        int down = "zyx".indexOf(next.text("plane").charAt(1));
        double microns = bench.state.number("reach_um");
        int[] low = new int[3];
        int[] high = new int[3];
        for (int axis = Z; axis <= X; axis++) {
            double voxels = axis == across || axis == down ? microns / bench.frames.voxelSize[axis] + 1 : 0;
            low[axis] = (int) Math.round(at.point[axis] - voxels);
            high[axis] = (int) Math.round(at.point[axis] + voxels) + 1;
        }
        Message request = bench.view.channels.ask(Frames.request(at.t, low, high));
        bench.children.reading.latest(rank, () -> bench.frames.read(request, across, down), read -> {
            picture = wanted.isEmpty() ? null : read;
            shown = name;
            fields = next;
            spot = at;
            reach = microns;
            arrived.run();
        }, fault -> {
            picture = null;
            bench.failed(fault);
        });
    }

    /** What is written on the picture; empty while there is none, or an old one. */
    String text() {
        boolean current = picture != null && shown.equals(wanted);
        return current ? String.join(" ", fields.text("title"), foot(0), foot(1)).trim() : "";
    }

    void draw(Graphics2D g, Rectangle cell) {
        if (picture == null) {
            return;
        }
        g.setColor(Look.WELL);
        g.fillRect(0, 0, cell.width, cell.height);
        AffineTransform place = place(cell);
        bench.view.draw(g, picture, place, spot.label, false);
        if (spot.label == 0) {
            Look.ring(g, Look.DOUBT, cell.width / 2.0, cell.height / 2.0, 9);
        }
        if (picture.down != Y && spot.t == bench.view.t()) {
            int y = (int) Math.round((bench.view.z + 0.5) * place.getScaleY() + place.getTranslateY());
            g.setColor(Look.ACCENT);
            g.fillRect(0, y - 1, 10, 2);
            g.fillRect(cell.width - 10, y - 1, 10, 2);
        }
        if (!shown.equals(wanted)) {
            g.setColor(OUT_OF_DATE);
            g.fillRect(0, 0, cell.width, cell.height);
        }
        g.setFont(Look.BOLD);
        Look.caption(g, fields.text("title"), Look.TEXT, 5, 14);
        g.setFont(Look.SMALL);
        Look.caption(g, foot(0), Look.TEXT, 5, cell.height - 5);
        Look.caption(g, foot(1), Look.TEXT, 5, cell.height - 17);
    }

    void click(int x, int y, Rectangle cell) {
        if (picture != null) {
            AffineTransform place = place(cell);
            double[] point = Arrays.stream(picture.low).asDoubleStream().toArray();
            point[picture.across] = (x - place.getTranslateX()) / place.getScaleX() - 0.5;
            point[picture.down] = (y - place.getTranslateY()) / place.getScaleY() - 0.5;
            bench.click(picture, point, true);
        }
    }

    private String foot(int line) {
        return (String) fields.list("foot").get(line);
    }

    /** In true proportions, with the spot in the middle. */
    private AffineTransform place(Rectangle cell) {
        double pixelsPerMicron = Math.max(cell.width, cell.height) / (2 * reach);
        AffineTransform place = AffineTransform.getTranslateInstance(cell.width / 2.0, cell.height / 2.0);
        place.scale(pixelsPerMicron * bench.frames.voxelSize[picture.across],
                pixelsPerMicron * bench.frames.voxelSize[picture.down]);
        place.translate(-spot.point[picture.across] - 0.5, -spot.point[picture.down] - 0.5);
        return place;
    }
}
