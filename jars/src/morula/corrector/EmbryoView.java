package morula.corrector;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Point;
import java.awt.RenderingHints;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Line2D;
import java.awt.geom.Path2D;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import morula.python.Message;

/** The frame's nuclei as balls with tails, with the embryo's turns undone. A drag turns it, and a click selects. */
@SuppressWarnings("serial")
public final class EmbryoView extends Pane {
    private static final int TAIL_LINKS = 8;
    private static final int SHAKE_PIXELS = 4;
    private static final double RADIANS_PER_PIXEL = 0.012;
    /** Balls of their true size would hide the inside. */
    private static final double BALL_SHARE = 0.6;
    private static final double ZOOM_STEP = 1.2;
    private static final double DARKEST = 0.35;
    private static final BasicStroke PROPOSED = new BasicStroke(2, BasicStroke.CAP_BUTT, BasicStroke.JOIN_ROUND, 1,
            new float[] {4, 3}, 0);

    /** The screen's depth, down and across, each in the embryo's z, y and x. */
    private final double[][] axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    private double zoom = 1;
    private Point grabbed;
    private boolean turning;
    /** As last drawn, the furthest first. */
    private volatile List<Ball> balls = new ArrayList<>();

    EmbryoView(Workbench bench) {
        super(bench, Look.WELL, 0, 0);
        MouseAdapter mouse = new MouseAdapter() {
            @Override
            public void mouseDragged(MouseEvent event) {
                drag(event.getPoint());
            }

            @Override
            public void mouseReleased(MouseEvent event) {
                if (grabbed != null && !turning) {
                    pick(grabbed);
                }
                grabbed = null;
            }
        };
        addMouseListener(mouse);
        addMouseMotionListener(mouse);
    }

    /** Each ball's name and middle, the nearest last. */
    public String getText() {
        return balls.stream().map(ball -> target(ball.name, ball.x, ball.y)).reduce("", String::concat);
    }

    void zoom(int steps) {
        zoom = Math.max(0.3, Math.min(zoom * Math.pow(ZOOM_STEP, steps), 10));
        repaint();
    }

    @Override
    void pressed(int x, int y) {
        grabbed = new Point(x, y);
        turning = false;
    }

    @Override
    void draw(Graphics2D g) {
        Tracks tracks = bench.tracks;
        g.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        List<Ball> drawn = new ArrayList<>();
        int t = bench.view.t();
        for (int nucleus = tracks.firstFrom(t); nucleus < tracks.firstFrom(t + 1); nucleus++) {
            drawn.add(new Ball(nucleus));
        }
        drawn.sort(Comparator.comparingDouble(ball -> -ball.depth));
        drawn.forEach(ball -> drawBall(g, ball));
        balls = drawn;
        for (Message link : bench.state.messages("links")) {
            drawLink(g, link);
        }
        int selected = bench.selected == null ? Tracks.NONE : tracks.find(bench.selected.t, bench.selected.label);
        if (selected != Tracks.NONE) {
            Ball ball = new Ball(selected);
            g.setStroke(new BasicStroke(2));
            g.setColor(Color.WHITE);
            g.draw(tail(ball));
            Look.ring(g, Color.WHITE, ball.x, ball.y, ball.radius + 2);
            g.setFont(Look.BOLD);
            int left = Math.min((int) (ball.x + ball.radius), getWidth() - g.getFontMetrics().stringWidth(ball.name) - 8);
            Look.caption(g, ball.name, Look.TEXT, left + 4, (int) (ball.y - ball.radius - 4));
        }
        Look.title(g, "Embryo", "turns undone  ·  drag to turn");
    }

    private void drawBall(Graphics2D g, Ball ball) {
        Color colour = bench.tracks.nucleusColour(ball.nucleus);
        double near = Math.max(0, Math.min(0.5 - ball.depth / (2 * bench.tracks.reach), 1));
        float light = (float) (DARKEST + (1 - DARKEST) * near) / 255;
        g.setColor(new Color(colour.getRed() * light, colour.getGreen() * light, colour.getBlue() * light));
        Ellipse2D disc = new Ellipse2D.Double(ball.x - ball.radius, ball.y - ball.radius, 2 * ball.radius,
                2 * ball.radius);
        if (bench.tracks.isCell(bench.tracks.trackOf(ball.nucleus))) {
            g.draw(tail(ball));
            g.fill(disc);
            g.setColor(Look.WELL);
        }
        g.draw(disc);
    }

    private void drawLink(Graphics2D g, Message link) {
        int[] ends = link.integers("ends");
        int parent = bench.tracks.find(ends[0], ends[1]);
        int child = bench.tracks.find(ends[2], ends[3]);
        if (parent != Tracks.NONE && child != Tracks.NONE) {
            Ball from = new Ball(parent);
            Ball to = new Ball(child);
            g.setColor(Look.DOUBT);
            g.setStroke(link.flag("proposed") ? PROPOSED : new BasicStroke(2));
            g.draw(new Line2D.Double(from.x, from.y, to.x, to.y));
            Look.ring(g, Look.DOUBT, from.x, from.y, 3);
        }
    }

    private Path2D tail(Ball head) {
        Path2D path = new Path2D.Double();
        path.moveTo(head.x, head.y);
        int nucleus = bench.tracks.parentOf(head.nucleus);
        for (int link = 0; link < TAIL_LINKS && nucleus != Tracks.NONE; link++) {
            Ball earlier = new Ball(nucleus);
            path.lineTo(earlier.x, earlier.y);
            nucleus = bench.tracks.parentOf(nucleus);
        }
        return path;
    }

    private void drag(Point to) {
        if (grabbed != null && (turning || to.distance(grabbed) > SHAKE_PIXELS)) {
            turning = true;
            turn(axes[2], (to.x - grabbed.x) * RADIANS_PER_PIXEL);
            turn(axes[1], (to.y - grabbed.y) * RADIANS_PER_PIXEL);
            grabbed = to;
            repaint();
        }
    }

    /** The near side moves along this axis of the screen. */
    private void turn(double[] along, double angle) {
        for (int i = 0; i < along.length; i++) {
            double depth = axes[0][i];
            axes[0][i] = depth * Math.cos(angle) + along[i] * Math.sin(angle);
            along[i] = along[i] * Math.cos(angle) - depth * Math.sin(angle);
        }
    }

    private void pick(Point at) {
        balls.stream().filter(ball -> at.distance(ball.x, ball.y) <= ball.radius + 1).reduce((far, near) -> near)
                .ifPresent(ball -> bench.send(Workbench.action("pick").with("track", ball.track).with("t", ball.t)));
    }

    /** A nucleus on the screen. */
    private final class Ball {
        final int nucleus;
        final int track;
        final int t;
        final String name;
        final double depth;
        final double y;
        final double x;
        final double radius;

        Ball(int nucleus) {
            Tracks tracks = bench.tracks;
            double scale = zoom * Math.min(getWidth(), getHeight() - 20) / (2 * tracks.reach);
            this.nucleus = nucleus;
            track = tracks.trackOf(nucleus);
            t = tracks.frameOf(nucleus);
            name = tracks.name(track);
            depth = tracks.along(nucleus, axes[0]);
            y = getHeight() / 2.0 + 10 + scale * tracks.along(nucleus, axes[1]);
            x = getWidth() / 2.0 + scale * tracks.along(nucleus, axes[2]);
            radius = Math.max(2, scale * BALL_SHARE * tracks.radiusOf(nucleus));
        }
    }
}
