package morula.corrector;

import java.awt.Graphics2D;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.util.ArrayList;
import java.util.List;

/** The commands with their keys. Each line is also a button, and a click on a folded heading opens its group. */
@SuppressWarnings("serial")
public final class KeyList extends Pane {
    private static final int WIDTH_PIXELS = 214;
    private static final int NAMES_WIDTH_PIXELS = 270;
    private static final int SWATCH_PIXELS = 18;
    private static final int KEY_PIXELS = 62;
    private static final int MOST_LINE_PIXELS = 21;
    private static final int LEAST_LINE_PIXELS = 15;

    /** A group's first row is here once more, for its heading. */
    private volatile List<Line> lines = new ArrayList<>();
    /** Of the groups that fold, only this one is open. */
    private String opened = "";
    private int hovered = -1;

    KeyList(Workbench bench) {
        super(bench, Look.PANEL, bench.frames.isFlat() ? NAMES_WIDTH_PIXELS : WIDTH_PIXELS, 0);
        MouseAdapter hovering = new MouseAdapter() {
            @Override
            public void mouseMoved(MouseEvent event) {
                hover(event.getY() / pitch());
            }

            @Override
            public void mouseExited(MouseEvent event) {
                hover(-1);
            }
        };
        addMouseListener(hovering);
        addMouseMotionListener(hovering);
    }

    /** The lines that were last painted, each with its middle. */
    public String getText() {
        StringBuilder text = new StringBuilder();
        List<Line> painted = lines;
        for (int at = 0; at < painted.size(); at++) {
            Keys.Row row = painted.get(at).row;
            String words = painted.get(at).heading ? row.group : (row.key + " " + row.title).trim();
            text.append(target(words, getWidth() / 2.0, (at + 0.5) * pitch()));
        }
        return text.toString();
    }

    @Override
    void pressed(int x, int y) {
        if (y / pitch() < lines.size()) {
            Line line = lines.get(y / pitch());
            if (!line.heading) {
                line.row.action.run();
            } else if (bench.keys.folds(line.row.group)) {
                opened = line.row.group.equals(opened) ? "" : line.row.group;
                repaint();
            }
        }
    }

    @Override
    void draw(Graphics2D g) {
        List<Line> all = listed(true);
        lines = opened.isEmpty() || all.size() * LEAST_LINE_PIXELS <= getHeight() ? all : listed(false);
        for (int at = 0; at < lines.size(); at++) {
            Keys.Row row = lines.get(at).row;
            boolean heading = lines.get(at).heading;
            boolean active = !heading && row.isOn.getAsBoolean();
            if (active || (at == hovered && (!heading || bench.keys.folds(row.group)))) {
                g.setColor(active ? Look.ACCENT : Look.RAISED);
                g.fillRect(4, at * pitch(), getWidth() - 8, pitch());
            }
            if (heading) {
                drawHeading(g, row.group, at * pitch() + pitch() / 2 + 4);
            } else {
                drawRow(g, row, at * pitch() + pitch() / 2 + 4, active);
            }
        }
    }

    private void drawHeading(Graphics2D g, String group, int baseline) {
        boolean folds = bench.keys.folds(group);
        int left = folds ? 22 : 8;
        g.setFont(folds ? Look.PLAIN : Look.SMALL);
        g.setColor(folds ? Look.TEXT : Look.FAINT);
        g.drawString(group, left, baseline + 1);
        int y = baseline - 4;
        if (group.equals(opened)) {
            g.fillPolygon(new int[] {8, 17, 12}, new int[] {y - 2, y - 2, y + 4}, 3);
        } else if (folds) {
            g.fillPolygon(new int[] {10, 10, 16}, new int[] {y - 4, y + 5, y}, 3);
        }
        g.setColor(Look.RAISED);
        g.drawLine(left + 6 + g.getFontMetrics().stringWidth(group), y + 1, getWidth() - 8, y + 1);
    }

    private void drawRow(Graphics2D g, Keys.Row row, int baseline, boolean active) {
        int keyEnd = KEY_PIXELS + (bench.frames.isFlat() ? SWATCH_PIXELS : 0);
        if (row.colour != null) {
            g.setColor(Look.WELL);
            g.fillRect(8, baseline - 11, SWATCH_PIXELS, 13);
            g.setColor(row.colour);
            g.fillRect(9, baseline - 10, SWATCH_PIXELS - 2, 11);
        }
        g.setFont(Look.BOLD);
        g.setColor(active ? Look.WELL : Look.ACCENT);
        g.drawString(row.key, keyEnd - g.getFontMetrics().stringWidth(row.key), baseline);
        g.setFont(Look.PLAIN);
        g.setColor(active ? Look.WELL : Look.TEXT);
        g.drawString(row.title, keyEnd + 10, baseline);
    }

    /** Without the `common` commands, a long group has room on a small screen. */
    private List<Line> listed(boolean common) {
        List<Line> listed = new ArrayList<>();
        String group = null;
        for (Keys.Row row : bench.keys.rows()) {
            if (common || bench.keys.folds(row.group)) {
                if (!row.group.equals(group)) {
                    group = row.group;
                    listed.add(new Line(row, true));
                }
                if (!bench.keys.folds(group) || group.equals(opened)) {
                    listed.add(new Line(row, false));
                }
            }
        }
        return listed;
    }

    private int pitch() {
        return Math.max(1, Math.min(getHeight() / Math.max(lines.size(), 1), MOST_LINE_PIXELS));
    }

    private void hover(int line) {
        if (line != hovered) {
            hovered = line;
            repaint();
        }
    }

    private static final class Line {
        final Keys.Row row;
        final boolean heading;

        Line(Keys.Row row, boolean heading) {
            this.row = row;
            this.heading = heading;
        }
    }
}
