package morula.corrector;

import static morula.corrector.Frames.X;
import static morula.corrector.Frames.Y;
import static morula.corrector.Frames.Z;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Point;
import java.math.BigDecimal;
import java.util.List;
import morula.python.Message;

/** What the main view writes over its picture: rings, the frame and the slice, and a scale bar. */
final class Annotations {
    private static final int RING_PIXELS = 14;
    private static final int MARGIN = 10;
    private static final int LINE = 16;
    private static final Color SHADE = new Color(0, 0, 0, 150);

    private final Workbench bench;
    private final ImageView view;

    Annotations(Workbench bench, ImageView view) {
        this.bench = bench;
        this.view = view;
    }

    void draw(Graphics2D g, Picture picture) {
        if (bench.selected != null && bench.selected.t == picture.t && bench.selected.label == 0) {
            ring(g, bench.selected, Look.DOUBT, RING_PIXELS);
        }
        for (Message click : bench.state.messages("clicks")) {
            ring(g, new Spot(click), Look.ACCENT, 4);
        }
        for (Message mark : bench.state.messages("marks")) {
            drawMark(g, new Spot(mark), picture);
        }
        g.setFont(Look.BOLD);
        String slice = bench.frames.isFlat() ? "   " + bench.window.timeline.nameAt(bench.frames.indexOf(picture.t))
                : picture.projected ? "   All slices"
                : "   Slice " + (picture.low[Z] + 1) + " of " + bench.frames.shape[Z];
        String smoothed = bench.view.isBlurred() ? "   Smoothed" : "";
        Look.caption(g, bench.frames.title(picture.t) + slice + smoothed, Look.TEXT, MARGIN, 2 * MARGIN);
        Look.caption(g, channel(picture), Look.TEXT, MARGIN, 2 * MARGIN + LINE);
        double pixelsPerMicron = view.getMagnification() / bench.frames.voxelSize[X];
        int power = (int) Math.floor(Math.log10(view.getWidth() / 4.0 / pixelsPerMicron));
        BigDecimal microns = BigDecimal.ONE.scaleByPowerOfTen(power);
        Look.caption(g, microns.toPlainString() + " " + bench.frames.unit, Look.TEXT, MARGIN, view.getHeight() - 18);
        g.fillRect(MARGIN, view.getHeight() - 13, (int) Math.round(microns.doubleValue() * pixelsPerMicron), 3);
        if (bench.tracks != null && bench.view.outlines) {
            drawKey(g, bench.tracks.key);
        }
    }

    /** Names the signal on show, if there is one. */
    String channel(Picture picture) {
        Channels channels = bench.view.channels;
        return channels.chosen == 0 ? ""
                : channels.title(channels.chosen) + (picture.signal == null ? ": not imaged in this frame" : "");
    }

    /** What the outlines' colours mean. An entry without a colour is a heading. */
    private void drawKey(Graphics2D g, List<Message> key) {
        g.setFont(Look.PLAIN);
        int width = key.stream().mapToInt(entry -> g.getFontMetrics().stringWidth(entry.text("text"))).max().orElse(0);
        int x = view.getWidth() - MARGIN - width - LINE;
        int y = view.getHeight() - key.size() * LINE;
        g.setColor(SHADE);
        g.fillRect(x - 6, y - LINE + 2, key.isEmpty() ? 0 : width + LINE + 12, key.size() * LINE + 6);
        for (Message entry : key) {
            Look.caption(g, entry.text("text"), Look.TEXT, entry.has("colour") ? x + LINE : x, y);
            if (entry.has("colour")) {
                g.setColor(new Color(entry.integer("colour")));
                g.fillRect(x, y - 10, 11, 11);
            }
            y += LINE;
        }
    }

    /** Shows where a nucleus is that this slice misses, and which key leads to it. */
    private void drawMark(Graphics2D g, Spot mark, Picture picture) {
        if (bench.view.outlines && mark.t == picture.t && !picture.has(mark.label)) {
            Color colour = bench.tracks.colour(bench.tracks.of(mark.t, mark.label));
            Point at = ring(g, mark, colour, 3);
            String way = mark.point[Z] < picture.low[Z] ? " ↑" : " ↓";
            g.setFont(Look.PLAIN);
            Look.caption(g, Integer.toUnsignedString(mark.label) + way, colour, at.x + 7, at.y + 4);
        }
    }

    private Point ring(Graphics2D g, Spot spot, Color colour, int radius) {
        Point at = new Point(view.screenXD(spot.point[X] + 0.5), view.screenYD(spot.point[Y] + 0.5));
        Look.ring(g, colour, at.x, at.y, radius);
        return at;
    }
}
