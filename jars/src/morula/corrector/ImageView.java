package morula.corrector;

import static morula.corrector.Frames.X;
import static morula.corrector.Frames.Y;
import static morula.corrector.Frames.Z;

import ij.gui.ImageCanvas;
import ij.gui.Roi;
import java.awt.Color;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.geom.AffineTransform;
import morula.python.Message;

/** The main view. ImageJ's own source rectangle and magnification say what it shows, so ImageJ's tools work on it. */
@SuppressWarnings("serial")
public final class ImageView extends ImageCanvas {
    private static final double ZOOM_STEP = 1.25;
    private static final double LEAST_ZOOM = 1 / 16.0;
    private static final double MOST_ZOOM = 32;
    /** A nucleus that comes within this share of the view's edge is brought back to the middle. */
    private static final double EDGE_SHARE = 0.1;
    private static final int RING_PIXELS = 14;

    final Mouse mouse;
    Picture picture;
    private final Workbench bench;
    private final Look look = new Look();
    private double centreX;
    private double centreY;
    /** The box that the view was last fitted to, until the user zooms or pans. */
    private double[] fitted;
    private volatile String painted = "";

    ImageView(Workbench bench) {
        super(bench.view.image);
        this.bench = bench;
        mouse = new Mouse(bench, this);
        setBackground(Look.WELL);
        lendToImageJ(false);
    }

    /** The frame, the slice and the stroke that were last painted. */
    public String getText() {
        return painted;
    }

    /** Whether the mouse works ImageJ's tools or the corrector's. */
    void lendToImageJ(boolean lend) {
        mouse.lent = lend;
        removeMouseListener(lend ? mouse : this);
        removeMouseMotionListener(lend ? mouse : this);
        if (getMouseListeners().length == 0) {
            addMouseListener(lend ? this : mouse);
            addMouseMotionListener(lend ? this : mouse);
        }
    }

    void show(Picture next) {
        picture = next;
        mouse.pictureArrived();
        repaint();
    }

    void showNothing() {
        show(null);
    }

    /** Python has answered: a stroke is in the labels now, or never will be. */
    void settle(boolean refused) {
        mouse.answered(refused);
    }

    /** Zooms to a box: top, left, bottom, right. */
    void fit(double[] box) {
        look((box[1] + box[3]) / 2, (box[0] + box[2]) / 2,
                Math.min(getWidth() / (box[3] - box[1]), getHeight() / (box[2] - box[0])));
        fitted = box;
    }

    void resized() {
        if (fitted != null) {
            fit(fitted);
        } else {
            look(centreX, centreY, magnification);
        }
        bench.view.fetch();
    }

    void keepInView(double x, double y) {
        Rectangle inner = new Rectangle(srcRect);
        inner.grow((int) (-EDGE_SHARE * srcRect.width), (int) (-EDGE_SHARE * srcRect.height));
        if (!inner.contains(x, y)) {
            look(x, y, magnification);
        }
    }

    /** Moves the image by screen pixels. */
    void pan(int dx, int dy) {
        look(centreX - dx / magnification, centreY - dy / magnification, magnification);
        bench.view.fetch();
    }

    /** Zooms by steps about a point of the screen. */
    void zoom(int steps, int x, int y) {
        double next = Math.max(LEAST_ZOOM, Math.min(magnification * Math.pow(ZOOM_STEP, steps), MOST_ZOOM));
        double shift = 1 / magnification - 1 / next;
        look(centreX + (x - getWidth() / 2.0) * shift, centreY + (y - getHeight() / 2.0) * shift, next);
        bench.view.fetch();
    }

    /** Zooms about the selected nucleus, or else about the middle. */
    void zoom(int steps) {
        Spot spot = bench.selected;
        boolean seen = spot != null && srcRect.contains(spot.point[X], spot.point[Y]);
        zoom(steps, seen ? screenXD(spot.point[X]) : getWidth() / 2, seen ? screenYD(spot.point[Y]) : getHeight() / 2);
    }

    /** The y and x in voxels of a point of the screen. */
    double[] voxelAt(int x, int y) {
        return new double[] {srcRect.y + (y + 0.5) / magnification - 0.5, srcRect.x + (x + 0.5) / magnification - 0.5};
    }

    AffineTransform place() {
        return new AffineTransform(magnification, 0, 0, magnification, -srcRect.x * magnification, -srcRect.y * magnification);
    }

    @Override
    public void zoomIn(int x, int y) {
        java.awt.EventQueue.invokeLater(() -> zoom(1, x, y));
    }

    @Override
    public void zoomOut(int x, int y) {
        java.awt.EventQueue.invokeLater(() -> zoom(-1, x, y));
    }

    @Override
    public void unzoom() {
        java.awt.EventQueue.invokeLater(bench::showEmbryo);
    }

    @Override
    public void zoom100Percent() {
        unzoom();
    }

    @Override
    public void fitToWindow() {}

    @Override
    protected void scroll(int x, int y) {}

    @Override
    public void paint(Graphics screen) {
        Picture shown = picture;
        String stroke = mouse.strokeLength() == 0 ? "" : ", stroke of " + mouse.strokeLength();
        look.paint(this, screen, this::draw);
        setPaintPending(false);
        painted = shown == null ? "" : "frame " + shown.t + ", slice " + (shown.low[Z] + 1) + stroke;
    }

    private void draw(Graphics2D g) {
        if (picture == null) {
            return;
        }
        Spot spot = bench.selected != null && bench.selected.t == picture.t ? bench.selected : null;
        bench.view.draw(g, picture, place(), spot == null ? 0 : spot.label, true);
        if (spot != null && spot.label == 0) {
            Look.ring(g, Look.DOUBT, screenXD(spot.point[X] + 0.5), screenYD(spot.point[Y] + 0.5), RING_PIXELS);
        }
        for (Message fields : bench.state.messages("clicks")) {
            Spot click = new Spot(fields);
            Look.ring(g, Look.ACCENT, screenXD(click.point[X] + 0.5), screenYD(click.point[Y] + 0.5), 4);
        }
        for (Message fields : bench.state.messages("marks")) {
            drawMark(g, new Spot(fields));
        }
        mouse.draw(g);
        Roi roi = imp.getRoi();
        if (roi != null) {
            roi.draw(g.create());
        }
        g.setFont(Look.BOLD);
        Look.caption(g, bench.frames.title(picture.t) + "   Slice " + (picture.low[Z] + 1) + " of " + bench.frames.shape[Z]
                + (bench.view.isBlurred() ? "   Smoothed" : ""), Look.TEXT, 10, 20);
        drawScale(g);
    }

    /** Shows where a nucleus is that this slice misses, and which key leads to it. */
    private void drawMark(Graphics2D g, Spot mark) {
        if (bench.view.outlines && mark.t == picture.t && !picture.has(mark.label)) {
            Color colour = bench.tracks.colour(bench.tracks.of(mark.t, mark.label));
            long slices = Math.round(mark.point[Z] - picture.low[Z]);
            int x = screenXD(mark.point[X] + 0.5);
            int y = screenYD(mark.point[Y] + 0.5);
            Look.ring(g, colour, x, y, 3);
            g.setFont(Look.PLAIN);
            Look.caption(g, Integer.toUnsignedString(mark.label) + (slices < 0 ? " ↑" : " ↓"), colour, x + 7, y + 4);
        }
    }

    private void drawScale(Graphics2D g) {
        double pixelsPerMicron = magnification / bench.frames.voxelSize[X];
        double microns = Math.pow(10, Math.floor(Math.log10(getWidth() / 4.0 / pixelsPerMicron)));
        Look.caption(g, (microns < 1 ? String.valueOf((float) microns) : String.valueOf((long) microns)) + " µm", Look.TEXT, 10, getHeight() - 18);
        g.fillRect(10, getHeight() - 13, (int) Math.round(microns * pixelsPerMicron), 3);
    }

    private void look(double x, double y, double zoom) {
        fitted = null;
        centreX = Math.max(0, Math.min(x, imageWidth));
        centreY = Math.max(0, Math.min(y, imageHeight));
        magnification = Math.max(LEAST_ZOOM, Math.min(zoom, MOST_ZOOM));
        dstWidth = getWidth();
        dstHeight = getHeight();
        int width = (int) Math.ceil(dstWidth / magnification);
        int height = (int) Math.ceil(dstHeight / magnification);
        srcRect = new Rectangle((int) Math.round(centreX - width / 2.0), (int) Math.round(centreY - height / 2.0), width, height);
        repaint();
    }
}
