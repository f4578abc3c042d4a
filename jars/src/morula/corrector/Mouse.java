package morula.corrector;

import static morula.corrector.Frames.X;
import static morula.corrector.Frames.Z;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Cursor;
import java.awt.Graphics2D;
import java.awt.Point;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.awt.geom.Path2D;
import java.util.ArrayList;
import java.util.List;

/** The mouse in the main view: a click, a stroke of the tool in hand, or a drag that moves the image. */
final class Mouse extends MouseAdapter {
    /** A hand that moves less than this while the button is down has clicked. */
    private static final int SHAKE_PIXELS = 5;
    private static final double FIRST_RADIUS_UM = 1.2;
    private static final double FIRST_RADIUS_PIXELS = 3;
    private static final double RADIUS_STEP = 1.3;
    private static final double LARGEST_RADIUS_PIXELS = 200;
    private static final Color PAINT = new Color(124, 196, 255, 130);
    private static final Color RUBBER = new Color(255, 100, 90, 130);

    boolean lent;
    private final Workbench bench;
    private final ImageView view;
    private double radius;
    private Point pointer;
    private Point grabbed;
    private boolean panning;
    /** The stroke's (y, x) in voxels. It stays on show until the labels have it. */
    private List<double[]> stroke = new ArrayList<>();
    private Picture drawnOn;

    Mouse(Workbench bench, ImageView view) {
        this.bench = bench;
        this.view = view;
        radius = bench.frames.isFlat() ? FIRST_RADIUS_PIXELS : Math.max(1, FIRST_RADIUS_UM / bench.frames.voxelSize[X]);
    }

    void resizeBrush(int steps) {
        radius = Math.max(0.5, Math.min(radius * Math.pow(RADIUS_STEP, steps), LARGEST_RADIUS_PIXELS));
        double width = 2 * radius * bench.frames.voxelSize[X];
        bench.say(String.format("The brush is %.1f %s wide.", width, bench.frames.unit), false);
        view.repaint();
    }

    int strokeLength() {
        return stroke.size();
    }

    void pictureArrived() {
        if (drawnOn == null) {
            stroke = new ArrayList<>();
        }
    }

    void answered(boolean refused) {
        if (refused) {
            pictureArrived();
        }
        view.setCursor(Cursor.getPredefinedCursor(bench.waiting().isEmpty()
                ? Cursor.DEFAULT_CURSOR : Cursor.CROSSHAIR_CURSOR));
    }

    @Override
    public void mousePressed(MouseEvent event) {
        view.requestFocus();
        grabbed = event.getPoint();
        panning = event.getButton() != MouseEvent.BUTTON1;
        if (!panning && !event.isShiftDown() && bench.state.flag("drawing") && view.picture != null) {
            drawnOn = view.picture;
            stroke = new ArrayList<>();
            mouseDragged(event);
        }
    }

    @Override
    public void mouseDragged(MouseEvent event) {
        pointer = event.getPoint();
        if (drawnOn != null) {
            stroke.add(view.voxelAt(pointer.x, pointer.y));
            view.repaint();
        } else if (grabbed != null && (panning || pointer.distance(grabbed) > SHAKE_PIXELS)) {
            panning = true;
            view.pan(pointer.x - grabbed.x, pointer.y - grabbed.y);
            grabbed = pointer;
        }
    }

    @Override
    public void mouseReleased(MouseEvent event) {
        if (drawnOn != null) {
            bench.send(Workbench.action("drag").with("t", drawnOn.t).with("z", drawnOn.low[Z]).with("path", stroke)
                    .with("radius", radius));
        } else if (grabbed != null && !panning && view.picture != null) {
            double[] at = view.voxelAt(grabbed.x, grabbed.y);
            bench.click(view.picture, new double[] {view.picture.low[Z], at[0], at[1]}, false);
        }
        drawnOn = null;
        grabbed = null;
    }

    @Override
    public void mouseMoved(MouseEvent event) {
        pointer = event.getPoint();
        bench.view.image.mouseMoved(view.offScreenX(pointer.x), view.offScreenY(pointer.y));
        if (hasBrush()) {
            view.repaint();
        }
    }

    @Override
    public void mouseExited(MouseEvent event) {
        pointer = null;
        view.repaint();
    }

    void draw(Graphics2D g) {
        double width = 2 * radius * view.getMagnification();
        if (!stroke.isEmpty()) {
            Path2D path = new Path2D.Double();
            path.moveTo(stroke.get(0)[1] + 0.5, stroke.get(0)[0] + 0.5);
            stroke.forEach(point -> path.lineTo(point[1] + 0.5, point[0] + 0.5));
            Graphics2D pen = (Graphics2D) g.create();
            pen.setColor(bench.waiting().equals("eraser") ? RUBBER : hasBrush() ? PAINT : Look.ACCENT);
            pen.setStroke(new BasicStroke(hasBrush() ? (float) width : 2, BasicStroke.CAP_ROUND,
                    BasicStroke.JOIN_ROUND));
            pen.draw(view.place().createTransformedShape(path));
            pen.dispose();
        }
        if (hasBrush() && pointer != null) {
            Look.ring(g, Look.TEXT, pointer.x, pointer.y, width / 2);
        }
    }

    private boolean hasBrush() {
        return !lent && (bench.waiting().equals("brush") || bench.waiting().equals("eraser"));
    }
}
