package morula.corrector;

import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.util.stream.Collectors;
import morula.python.Message;

/** All planes from left to right, in the spans that Python names (fiji/corrector/planes.py). A click goes there. */
@SuppressWarnings("serial")
public final class Timeline extends Pane {
    private static final int SIDE = 16;
    private static final int TOP = 12;
    private static final int BAND = 26;
    private static final int LEAST_SPAN_PIXELS = 3;

    Timeline(Workbench bench) {
        super(bench, Look.PANEL, 0, TOP + BAND + 24);
        addMouseMotionListener(new MouseAdapter() {
            @Override
            public void mouseDragged(MouseEvent event) {
                pressed(event.getX(), event.getY());
            }
        });
    }

    /** The spans, each with its first and last plane. */
    public String getText() {
        int[] numbers = bench.frames.numbers;
        return bench.state.messages("spans").stream().map(span -> span.text("name") + " "
                + numbers[span.integer("first")] + "-" + numbers[span.integer("last")])
                .collect(Collectors.joining("; "));
    }

    /** The name of the span that holds a plane; empty where none does. */
    String nameAt(int index) {
        return bench.state.messages("spans").stream()
                .filter(span -> span.integer("first") <= index && index <= span.integer("last"))
                .map(span -> span.text("name")).findFirst().orElse("");
    }

    @Override
    void pressed(int x, int y) {
        bench.view.toFrame((int) Math.floor((x - SIDE) / planePixels()));
    }

    @Override
    void draw(Graphics2D g) {
        g.setColor(Look.WELL);
        g.fillRect(SIDE, TOP, getWidth() - 2 * SIDE, BAND);
        for (Message span : bench.state.messages("spans")) {
            int left = x(span.integer("first"));
            int width = Math.max(x(span.integer("last") + 1) - left - 1, LEAST_SPAN_PIXELS);
            g.setColor(new Color(span.integer("colour")));
            g.fillRect(left, TOP, width, BAND);
            if (g.getFontMetrics().stringWidth(span.text("name")) + 10 < width) {
                g.setColor(Look.WELL);
                g.drawString(span.text("name"), left + 5, TOP + BAND / 2 + 4);
            }
        }
        Look.ticks(g, bench.frames.numbers, planePixels(), index -> x(index + 0.5), getHeight() - 8);
        int now = x(bench.view.index + 0.5);
        g.setColor(Look.TEXT);
        g.fillRect(now - 1, TOP - 4, 2, BAND + 8);
        g.fillPolygon(new int[] {now - 6, now + 6, now}, new int[] {TOP - 10, TOP - 10, TOP - 2}, 3);
    }

    private double planePixels() {
        return (getWidth() - 2.0 * SIDE) / bench.frames.numbers.length;
    }

    private int x(double index) {
        return (int) Math.round(SIDE + index * planePixels());
    }
}
