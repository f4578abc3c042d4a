package morula.corrector;

import java.awt.Color;
import java.awt.Graphics2D;
import morula.python.Message;

/** Above the image: what is under review, what is selected, and what was just done or is to be done. */
@SuppressWarnings("serial")
public final class Banner extends Pane {
    private static final int MARGIN = 10;
    private static final int LINE = 20;
    private static final float LEAST_FONT = 9;

    private volatile String painted = "";

    Banner(Workbench bench) {
        super(bench, Look.PANEL, 0, 4 * LINE + 4);
    }

    /** The lines that were last painted. */
    public String getText() {
        return painted;
    }

    @Override
    void draw(Graphics2D g) {
        Message state = bench.state;
        String tally = state.text("tally");
        String status = bench.isBusy() ? "Working..." : tally;
        g.setColor(Look.FAINT);
        int width = g.getFontMetrics().stringWidth(tally);
        g.drawString(status, getWidth() - MARGIN - width, 4 * LINE - 4);
        String[] lines = {state.text("headline"), state.text("advice"), "", state.text("about")};
        boolean lent = bench.window != null && bench.window.image.mouse.lent;
        String prompt = lent ? "The mouse works ImageJ's tools. Esc ends this."
                : state.text("prompt").isEmpty() ? "" : state.text("prompt") + "  Esc ends this.";
        lines[2] = bench.refused || prompt.isEmpty() ? bench.message : prompt;
        Color third = bench.refused ? Look.REFUSED : prompt.isEmpty() ? Look.TEXT : Look.ACCENT;
        line(g, 0, lines[0], state.has("doubt") ? Look.DOUBT : bench.frames.isFlat() ? Look.TEXT : Look.FAINT, 0);
        line(g, 1, lines[1], Look.DOUBT, 0);
        line(g, 2, lines[2], third, 0);
        line(g, 3, lines[3], Look.FAINT, width + MARGIN);
        painted = String.join(" | ", lines) + " | " + status;
    }

    /** A line that is too long gets smaller letters, so that no remedy is cut off. */
    private void line(Graphics2D g, int row, String text, Color colour, int taken) {
        g.setFont(row % 2 == 0 ? Look.LARGE : Look.PLAIN);
        float share = (getWidth() - 2f * MARGIN - taken) / Math.max(g.getFontMetrics().stringWidth(text), 1);
        g.setFont(g.getFont().deriveFont(Math.max(LEAST_FONT, (int) (g.getFont().getSize() * Math.min(share, 1)))));
        g.setColor(colour);
        g.drawString(text, MARGIN, (row + 1) * LINE - 4);
    }
}
