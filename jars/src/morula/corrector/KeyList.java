package morula.corrector;

import java.awt.Graphics2D;
import java.awt.event.MouseAdapter;
import java.awt.event.MouseEvent;
import java.util.ArrayList;
import java.util.List;

/** Every command with its key. Each line is also a button. */
@SuppressWarnings("serial")
public final class KeyList extends Pane {
    private static final int WIDTH_PIXELS = 204;
    private static final int NAMES_WIDTH_PIXELS = 270;
    private static final int SWATCH_PIXELS = 18;
    private static final int KEY_PIXELS = 62;
    private static final int MOST_LINE_PIXELS = 21;

    /** A group's first row is here twice: the first time it stands for the heading. */
    private final List<Keys.Row> lines = new ArrayList<>();
    private int hovered = -1;

    KeyList(Workbench bench) {
        super(bench, Look.PANEL, bench.frames.isFlat() ? NAMES_WIDTH_PIXELS : WIDTH_PIXELS, 0);
        for (Keys.Row row : bench.keys.rows) {
            if (lines.isEmpty() || !lines.get(lines.size() - 1).group.equals(row.group)) {
                lines.add(row);
            }
            lines.add(row);
        }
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

    /** The keys and their commands. */
    public String getText() {
        return bench.keys.rows.stream().map(row -> row.key + " " + row.title + "; ").reduce("", String::concat);
    }

    @Override
    void pressed(int x, int y) {
        int line = y / pitch();
        if (line < lines.size() && !isHeading(line)) {
            lines.get(line).action.run();
        }
    }

    @Override
    void draw(Graphics2D g) {
        int keyEnd = KEY_PIXELS + (bench.frames.isFlat() ? SWATCH_PIXELS : 0);
        for (int line = 0; line < lines.size(); line++) {
            Keys.Row row = lines.get(line);
            int baseline = line * pitch() + pitch() / 2 + 4;
            if (isHeading(line)) {
                g.setFont(Look.SMALL);
                g.setColor(Look.FAINT);
                g.drawString(row.group, 8, baseline + 1);
                g.setColor(Look.RAISED);
                g.drawLine(14 + g.getFontMetrics().stringWidth(row.group), baseline - 3, getWidth() - 8, baseline - 3);
                continue;
            }
            boolean active = row.name.equals(bench.waiting()) || row.name.equals(bench.state.text("chosen"));
            if (active || line == hovered) {
                g.setColor(active ? Look.ACCENT : Look.RAISED);
                g.fillRect(4, line * pitch(), getWidth() - 8, pitch());
            }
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
    }

    private boolean isHeading(int line) {
        return line + 1 < lines.size() && lines.get(line) == lines.get(line + 1);
    }

    private int pitch() {
        return Math.max(1, Math.min(getHeight() / lines.size(), MOST_LINE_PIXELS));
    }

    private void hover(int line) {
        if (line != hovered) {
            hovered = line;
            repaint();
        }
    }
}
