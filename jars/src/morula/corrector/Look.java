package morula.corrector;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Component;
import java.awt.Font;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.awt.geom.Ellipse2D;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;

/** The window's colours and fonts, and painting without flicker. */
final class Look {
    static final Color PANEL = new Color(0x23262B);
    static final Color WELL = new Color(0x111316);
    static final Color RAISED = new Color(0x3A3F47);
    static final Color TEXT = new Color(0xE8EAED);
    static final Color FAINT = new Color(0x9AA0A8);
    static final Color ACCENT = new Color(0x7CC4FF);
    static final Color DOUBT = new Color(0xFFB74D);
    static final Color REFUSED = new Color(0xFF8A80);
    static final Font PLAIN = new Font(Font.SANS_SERIF, Font.PLAIN, 12);
    static final Font BOLD = PLAIN.deriveFont(Font.BOLD);
    static final Font SMALL = PLAIN.deriveFont(11f);
    static final Font LARGE = PLAIN.deriveFont(14f);
    private static final int TICK_PIXELS = 45;
    private static final int[] TICK_FRAMES = {1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000};

    private BufferedImage buffer;

    /** Draws off the screen, at the screen's own resolution, then shows the result. */
    void paint(Component part, Graphics screen, Consumer<Graphics2D> drawing) {
        double scale = part.getGraphicsConfiguration().getDefaultTransform().getScaleX();
        int width = Math.max(1, (int) (part.getWidth() * scale));
        int height = Math.max(1, (int) (part.getHeight() * scale));
        if (buffer == null || buffer.getWidth() != width || buffer.getHeight() != height) {
            buffer = new BufferedImage(width, height, BufferedImage.TYPE_INT_RGB);
        }
        Graphics2D g = buffer.createGraphics();
        g.setColor(part.getBackground());
        g.fillRect(0, 0, width, height);
        g.scale(scale, scale);
        g.setRenderingHint(RenderingHints.KEY_TEXT_ANTIALIASING, RenderingHints.VALUE_TEXT_ANTIALIAS_ON);
        g.setFont(PLAIN);
        drawing.accept(g);
        g.dispose();
        screen.drawImage(buffer, 0, 0, part.getWidth(), part.getHeight(), null);
    }

    /** Text that can be read on any picture. */
    static void caption(Graphics2D g, String text, Color colour, int x, int y) {
        g.setColor(Color.BLACK);
        g.drawString(text, x + 1, y + 1);
        g.drawString(text, x - 1, y + 1);
        g.setColor(colour);
        g.drawString(text, x, y);
    }

    /** A pane's name, and how it is used. */
    static void title(Graphics2D g, String name, String hint) {
        g.setFont(BOLD);
        caption(g, name, TEXT, 6, 15);
        int left = 14 + g.getFontMetrics().stringWidth(name);
        g.setFont(SMALL);
        caption(g, hint, FAINT, left, 15);
    }

    /** Writes round frame numbers along an axis, on which `x` places each frame's index. */
    static void ticks(Graphics2D g, int[] numbers, double framePixels, IntUnaryOperator x, int baseline) {
        g.setFont(SMALL);
        g.setColor(FAINT);
        int step = Arrays.stream(TICK_FRAMES).filter(n -> n * framePixels >= TICK_PIXELS).findFirst()
                .orElse(Integer.MAX_VALUE);
        for (int i = 0; i < numbers.length; i++) {
            if (numbers[i] % step == 0) {
                String number = String.valueOf(numbers[i]);
                g.drawString(number, x.applyAsInt(i) - g.getFontMetrics().stringWidth(number) / 2, baseline);
            }
        }
    }

    static void ring(Graphics2D g, Color colour, double x, double y, double radius) {
        Graphics2D smooth = (Graphics2D) g.create();
        smooth.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        smooth.setStroke(new BasicStroke(1.5f));
        smooth.setColor(colour);
        smooth.draw(new Ellipse2D.Double(x - radius, y - radius, 2 * radius, 2 * radius));
        smooth.dispose();
    }
}
