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

/** The selected nucleus from the front and from the side, and the same cell in the frames before and after. */
@SuppressWarnings("serial")
public final class SideViews extends Pane {
    private static final int GAP = 4;
    private static final int COLUMNS = 2;
    /** Over a picture of the last selection, while a slow disk has not given the next. */
    private static final Color OUT_OF_DATE = new Color(0, 0, 0, 110);

    private final Side[] sides = {
        new Side("selected", X, Z), new Side("selected", Y, Z), new Side("before", X, Y), new Side("after", X, Y),
    };

    SideViews(Workbench bench, int width, int height) {
        super(bench, Look.PANEL, width, height);
    }

    /** The titles of the views that have their pictures. */
    public String getText() {
        return Arrays.stream(sides).filter(side -> side.picture != null).map(Side::title)
                .reduce("", (a, b) -> a + b + ";");
    }

    /** Reads the views whose place has changed, or all of them after an edit. */
    void update(boolean edited) {
        for (int i = 0; i < sides.length; i++) {
            sides[i].update(Viewpoint.MAIN_RANK + 1 + i, edited);
        }
    }

    @Override
    void draw(Graphics2D g) {
        for (int i = 0; i < sides.length; i++) {
            Rectangle cell = cell(i);
            Graphics2D inside = (Graphics2D) g.create(cell.x, cell.y, cell.width, cell.height);
            inside.setColor(Look.WELL);
            inside.fillRect(0, 0, cell.width, cell.height);
            sides[i].draw(inside, cell);
            inside.dispose();
        }
    }

    @Override
    void pressed(int x, int y) {
        for (int i = 0; i < sides.length; i++) {
            Rectangle cell = cell(i);
            if (cell.contains(x, y) && sides[i].picture != null) {
                sides[i].click(x - cell.x, y - cell.y, cell);
            }
        }
    }

    private Rectangle cell(int i) {
        int width = getWidth() / COLUMNS;
        int height = getHeight() / COLUMNS;
        return new Rectangle(i % COLUMNS * width + GAP, i / COLUMNS * height, width - GAP, height - GAP);
    }

    private final class Side {
        private final String field;
        private final int across;
        private final int down;
        private String wanted = "";
        /** The picture on show, and the spot and reach that it was read for. */
        private Picture picture;
        private String shown = "";
        private Spot spot;
        private double reach;

        Side(String field, int across, int down) {
            this.field = field;
            this.across = across;
            this.down = down;
        }

        void update(int rank, boolean edited) {
            Spot next = Spot.in(bench.state, field);
            String name = next == null ? "" : next.t + " " + next.label + Arrays.toString(next.point);
            if (name.equals(wanted) && !edited) {
                return;
            }
            wanted = name;
            if (next == null) {
                picture = null;
                return;
            }
            double microns = bench.state.number("reach_um");
            int[] low = new int[3];
            int[] high = new int[3];
            for (int axis = Z; axis <= X; axis++) {
                double voxels = axis == across || axis == down ? microns / bench.frames.voxelSize[axis] + 1 : 0;
                low[axis] = (int) Math.round(next.point[axis] - voxels);
                high[axis] = (int) Math.round(next.point[axis] + voxels) + 1;
            }
            Message request = Frames.request(next.t, low, high);
            bench.children.reading.wish(rank, () -> bench.frames.read(request, across, down), read -> {
                picture = wanted.isEmpty() ? null : read;
                shown = name;
                spot = next;
                reach = microns;
                repaint();
            }, fault -> {
                picture = null;
                bench.failed(fault);
            });
        }

        String title() {
            if (down == Z) {
                return across == X ? "xz" : "yz";
            }
            return (field.equals("before") ? "Before" : "After") + (picture == null ? "" : ": frame " + spot.t);
        }

        void draw(Graphics2D g, Rectangle cell) {
            if (picture != null) {
                AffineTransform place = place(cell);
                bench.view.draw(g, picture, place, spot.label, false);
                if (spot.label == 0) {
                    Look.ring(g, Look.DOUBT, cell.width / 2.0, cell.height / 2.0, 9);
                }
                if (down == Z && spot.t == bench.view.t()) {
                    int y = (int) Math.round((bench.view.z + 0.5) * place.getScaleY() + place.getTranslateY());
                    g.setColor(Look.ACCENT);
                    g.fillRect(0, y - 1, 10, 2);
                    g.fillRect(cell.width - 10, y - 1, 10, 2);
                }
            }
            if (picture != null && !shown.equals(wanted)) {
                g.setColor(OUT_OF_DATE);
                g.fillRect(0, 0, cell.width, cell.height);
            }
            g.setFont(Look.BOLD);
            Look.caption(g, title(), picture == null ? Look.FAINT : Look.TEXT, 6, 15);
        }

        void click(int x, int y, Rectangle cell) {
            AffineTransform place = place(cell);
            double[] point = Arrays.stream(picture.low).asDoubleStream().toArray();
            point[across] = (x - place.getTranslateX()) / place.getScaleX() - 0.5;
            point[down] = (y - place.getTranslateY()) / place.getScaleY() - 0.5;
            bench.click(picture.t, point, true);
        }

        /** In true proportions, with the spot in the middle. */
        private AffineTransform place(Rectangle cell) {
            double pixelsPerMicron = Math.max(cell.width, cell.height) / (2 * reach);
            AffineTransform place = AffineTransform.getTranslateInstance(cell.width / 2.0, cell.height / 2.0);
            place.scale(pixelsPerMicron * bench.frames.voxelSize[across],
                    pixelsPerMicron * bench.frames.voxelSize[down]);
            place.translate(-spot.point[across] - 0.5, -spot.point[down] - 0.5);
            return place;
        }
    }
}
