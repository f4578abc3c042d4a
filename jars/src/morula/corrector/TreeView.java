package morula.corrector;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.event.MouseWheelEvent;
import java.util.Arrays;

/** The lineage tree: time runs to the right. A click goes to that cell; the wheel scrolls, and with Ctrl zooms. */
@SuppressWarnings("serial")
public final class TreeView extends Pane {
    private static final int TOP = 26;
    private static final int BOTTOM = 24;
    private static final int SIDE = 16;
    private static final double LEAST_ROW_PIXELS = 3;
    private static final double MOST_ROW_PIXELS = 26;
    private static final double NAMED_ROW_PIXELS = 13;
    private static final int CLICK_PIXELS = 14;
    private static final int WHEEL_PIXELS = 40;
    private static final double ZOOM_STEP = 1.3;

    private double zoom = 1;
    private double scrolledX;
    private double scrolledY;
    private double rows = 1;

    TreeView(Workbench bench) {
        super(bench, Look.WELL, 0, 0);
        follow();
    }

    /** Scrolls to the selection. */
    void follow() {
        rows = Arrays.stream(bench.tracks.row).max().orElse(0) + 1;
        int track = selectedTrack();
        if (track != Tracks.NONE) {
            int x = x(bench.frames.indexOf(bench.selected.t));
            scrolledX += x < SIDE || x > getWidth() - SIDE ? x - getWidth() / 2 : 0;
            scrolledY += y(track) < TOP || y(track) > getHeight() - BOTTOM ? y(track) - getHeight() / 2 : 0;
        }
        keepInBounds();
    }

    void wheel(MouseWheelEvent event, int x, int y) {
        if (event.isControlDown() || event.isMetaDown()) {
            double time = (x - SIDE + scrolledX) / framePixels();
            double row = (y - TOP + scrolledY) / rowPixels();
            zoom = Math.max(1, Math.min(zoom * Math.pow(ZOOM_STEP, -event.getWheelRotation()),
                    bench.frames.numbers.length / 5.0));
            scrolledX = time * framePixels() - x + SIDE;
            scrolledY = row * rowPixels() - y + TOP;
        } else if (event.isShiftDown()) {
            scrolledX += WHEEL_PIXELS * event.getPreciseWheelRotation();
        } else {
            scrolledY += WHEEL_PIXELS * event.getPreciseWheelRotation();
        }
        keepInBounds();
        repaint();
    }

    @Override
    void pressed(int x, int y) {
        Tracks tracks = bench.tracks;
        int time = (int) Math.round((x - SIDE + scrolledX) / framePixels());
        time = Math.max(0, Math.min(time, bench.frames.numbers.length - 1));
        int nearest = Tracks.NONE;
        double least = CLICK_PIXELS;
        for (int track = 0; track < tracks.row.length && y < getHeight() - BOTTOM; track++) {
            int along = Math.max(x(tracks.first[track]), Math.min(x, x(tracks.last[track])));
            double distance = Math.hypot(x - along, y - y(track));
            if (tracks.row[track] >= 0 && distance < least) {
                least = distance;
                nearest = track;
            }
        }
        if (nearest == Tracks.NONE) {
            bench.view.toFrame(time);
        } else {
            bench.send(Workbench.action("pick").with("track", nearest).with("t", bench.frames.numbers[time]));
        }
    }

    @Override
    void draw(Graphics2D g) {
        Tracks tracks = bench.tracks;
        int selected = selectedTrack();
        g.setColor(Look.RAISED);
        g.fillRect(x(bench.view.index) - 1, 0, 3, getHeight());
        for (int track = 0; track < tracks.row.length; track++) {
            int parent = tracks.parent[track];
            if (tracks.row[track] >= 0) {
                int start = x(parent == Tracks.NONE ? tracks.first[track] : tracks.last[parent]);
                int weight = track == selected ? 4 : tracks.isCell(track) && rowPixels() > 4 ? 2 : 1;
                if (parent != Tracks.NONE) {
                    g.setColor(Look.FAINT);
                    g.drawLine(start, y(parent), start, y(track));
                }
                g.setColor(tracks.isCell(track) ? tracks.colour(track) : Look.FAINT);
                g.fillRect(start - 1, y(track) - weight / 2, x(tracks.last[track]) - start + 3, weight);
                drawName(g, track, start);
            }
        }
        g.setColor(Look.DOUBT);
        for (int i = 0; i < tracks.doubtTrack.length; i++) {
            int x = x(tracks.doubtTime[i]);
            int y = y(tracks.doubtTrack[i]);
            if (tracks.row[tracks.doubtTrack[i]] >= 0) {
                g.fillPolygon(new int[] {x - 4, x, x + 4, x}, new int[] {y, y - 4, y, y + 4}, 4);
            }
        }
        if (selected != Tracks.NONE) {
            Look.ring(g, Color.WHITE, x(bench.frames.indexOf(bench.selected.t)) + 0.5, y(selected), 6);
        }
        drawMargins(g);
    }

    /** Above its line, where there is room. */
    private void drawName(Graphics2D g, int track, int start) {
        int left = Math.max(start, 0) + 4;
        if (rowPixels() >= NAMED_ROW_PIXELS) {
            String name = bench.tracks.name(track);
            g.setFont(Look.SMALL);
            if (left + g.getFontMetrics().stringWidth(name) < x(bench.tracks.last[track])) {
                g.drawString(name, left, y(track) - 3);
            }
        }
    }

    private void drawMargins(Graphics2D g) {
        g.setColor(Look.WELL);
        g.fillRect(0, 0, getWidth(), TOP - 6);
        g.fillRect(0, getHeight() - BOTTOM + 6, getWidth(), BOTTOM);
        Look.title(g, "Lineage", "Ctrl+wheel zooms");
        Look.ticks(g, bench.frames.numbers, framePixels(), this::x, getHeight() - 5);
    }

    /** The selected nucleus's track, if it is one that is drawn. */
    private int selectedTrack() {
        int track = bench.selected == null ? Tracks.NONE : bench.tracks.of(bench.selected.t, bench.selected.label);
        return track != Tracks.NONE && bench.tracks.row[track] >= 0 ? track : Tracks.NONE;
    }

    private void keepInBounds() {
        scrolledX = Math.max(0, Math.min(scrolledX, (getWidth() - 2 * SIDE) * (zoom - 1)));
        scrolledY = Math.max(0, Math.min(scrolledY, rows * rowPixels() - (getHeight() - TOP - BOTTOM)));
    }

    private double framePixels() {
        return zoom * (getWidth() - 2 * SIDE) / Math.max(bench.frames.numbers.length - 1, 1);
    }

    private double rowPixels() {
        return Math.min(zoom * Math.max((getHeight() - TOP - BOTTOM) / rows, LEAST_ROW_PIXELS), MOST_ROW_PIXELS);
    }

    private int x(int time) {
        return (int) Math.round(SIDE + time * framePixels() - scrolledX);
    }

    private int y(int track) {
        return (int) Math.round(TOP + (bench.tracks.row[track] + 0.5) * rowPixels() - scrolledY);
    }
}
