package morula.corrector;

import static morula.corrector.Frames.X;
import static morula.corrector.Frames.Y;
import static morula.corrector.Frames.Z;

import ij.gui.ImageCanvas;
import ij.gui.Roi;
import java.awt.EventQueue;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.geom.AffineTransform;

/** The main view. ImageJ's own source rectangle and magnification say what it shows, so ImageJ's tools work on it. */
@SuppressWarnings("serial")
public final class ImageView extends ImageCanvas {
    private static final double ZOOM_STEP = 1.25;
    private static final double LEAST_ZOOM = 1 / 16.0;
    private static final double MOST_ZOOM = 32;
    /** A nucleus that comes within this share of the view's edge is brought back to the middle. */
    private static final double EDGE_SHARE = 0.1;

    final Mouse mouse;
    Picture picture;
    private final Workbench bench;
    private final Annotations annotations;
    private final Look look = new Look();
    private double centreX;
    private double centreY;
    /** The box that the view was last fitted to, until the user zooms or pans. */
    private double[] fitted;
    private volatile String painted = "";
    private volatile int paintedNumber;

    ImageView(Workbench bench) {
        super(bench.view.image);
        this.bench = bench;
        mouse = new Mouse(bench, this);
        annotations = new Annotations(bench, this);
        setBackground(Look.WELL);
        lendToImageJ(false);
    }

    /** The frame, the slice and the stroke that were last painted, and whether others are on their way. */
    public String getText() {
        return painted + (painted.isEmpty() || (!bench.isBusy() && paintedNumber == wantedNumber()) ? "" : ", moving");
    }

    private int wantedNumber() {
        return bench.view.index * bench.frames.shape[Z] + bench.view.z + 1;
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
        return new AffineTransform(magnification, 0, 0, magnification, -srcRect.x * magnification,
                -srcRect.y * magnification);
    }

    @Override
    public void zoomIn(int x, int y) {
        EventQueue.invokeLater(() -> zoom(1, x, y));
    }

    @Override
    public void zoomOut(int x, int y) {
        EventQueue.invokeLater(() -> zoom(-1, x, y));
    }

    @Override
    public void unzoom() {
        EventQueue.invokeLater(bench::showEmbryo);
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
        painted = shown == null ? "" : "frame " + shown.t + (shown.projected ? ", all slices" : "")
                + (shown.signal == null ? "" : ", " + annotations.channel(shown)) + ", slice " + (shown.low[Z] + 1)
                + stroke;
        paintedNumber = shown == null ? 0 : bench.frames.numberOf(shown);
    }

    private void draw(Graphics2D g) {
        if (picture == null) {
            return;
        }
        Spot spot = bench.selected != null && bench.selected.t == picture.t ? bench.selected : null;
        int label = spot != null ? spot.label : bench.state.has("value") ? bench.state.integer("value") : 0;
        bench.view.draw(g, picture, place(), label, true);
        annotations.draw(g, picture);
        mouse.draw(g);
        Roi roi = imp.getRoi();
        if (roi != null) {
            roi.draw(g.create());
        }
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
        srcRect = new Rectangle((int) Math.round(centreX - width / 2.0), (int) Math.round(centreY - height / 2.0),
                width, height);
        repaint();
    }
}
