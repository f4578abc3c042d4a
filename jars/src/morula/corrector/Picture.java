package morula.corrector;

import ij.plugin.filter.GaussianBlur;
import ij.process.FloatProcessor;
import ij.process.ImageProcessor;
import ij.process.ShortProcessor;
import java.awt.Color;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.RenderingHints;
import java.awt.geom.AffineTransform;
import java.awt.image.BufferedImage;
import java.awt.image.DataBufferInt;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import morula.python.Message;

/** A flat piece of one frame with its labels: part of a slice, or a side view. */
final class Picture {
    private static final int DASH_PIXELS = 4;
    private static final int SELECTED_TINT = 24;
    private static final int MAGENTA = 0xFF00FF;
    private static final int GREEN = 0x000100;
    private static final int WHITE = 0x010101;

    final int t;
    final int[] low;
    /** The axes, of z, y and x, that run across and down. */
    final int across;
    final int down;
    final Rectangle box;
    final ImageProcessor pixels;
    /** Black, white and blur, where Python proposes new ones. */
    final double[] contrast;
    /** Whether it shows the brightest of all slices. */
    final boolean projected;
    /** From 0 for black to 1 for white; null where none was asked for, or the frame lacks it. */
    final FloatProcessor signal;
    private final int[] labels;
    private ImageProcessor blurred;
    private ImageProcessor blurredSignal;
    private double blur = -1;

    Picture(Message reply, int bits, int across, int down) {
        this.across = across;
        this.down = down;
        t = reply.integer("t");
        low = reply.integers("low");
        contrast = reply.has("contrast") ? reply.numbers("contrast") : null;
        int[] high = reply.integers("high");
        box = new Rectangle(low[across], low[down], high[across] - low[across], high[down] - low[down]);
        labels = new int[box.width * box.height];
        ByteBuffer bytes = ByteBuffer.wrap(reply.payload()).order(ByteOrder.LITTLE_ENDIAN);
        pixels = blank(bits, box.width, box.height);
        if (bits == Short.SIZE) {
            bytes.asShortBuffer().get((short[]) pixels.getPixels());
        } else {
            bytes.asFloatBuffer().get((float[]) pixels.getPixels());
        }
        bytes.position(labels.length * (bits / Byte.SIZE));
        bytes.asIntBuffer().get(labels);
        projected = reply.flag("projected");
        signal = reply.flag("signal") ? new FloatProcessor(box.width, box.height) : null;
        if (signal != null) {
            bytes.position(bytes.position() + labels.length * Integer.BYTES);
            bytes.asFloatBuffer().get((float[]) signal.getPixels());
        }
    }

    static ImageProcessor blank(int bits, int width, int height) {
        return bits == Short.SIZE ? new ShortProcessor(width, height) : new FloatProcessor(width, height);
    }

    /** Draws the pixels with the range and colours of `like`. `place` takes the frame's pixels to the screen's. */
    void drawImage(Graphics2D g, AffineTransform place, ImageProcessor like, Channels channels, double sigma,
            boolean smooth) {
        if (sigma != blur) {
            blur = sigma;
            blurred = blurred(pixels);
            blurredSignal = signal == null ? null : blurred(signal);
        }
        blurred.setColorModel(like.getColorModel());
        blurred.setMinAndMax(like.getMin(), like.getMax());
        // Java scales colour pictures much faster than those with a palette.
        BufferedImage colour = new BufferedImage(box.width, box.height, BufferedImage.TYPE_INT_RGB);
        if (channels.showsNuclei()) {
            colour.getGraphics().drawImage(blurred.createImage(), 0, 0, null);
        }
        if (signal != null) {
            addSignal(((DataBufferInt) colour.getRaster().getDataBuffer()).getData(), channels);
        }
        AffineTransform at = new AffineTransform(place);
        at.translate(box.x, box.y);
        g.setRenderingHint(RenderingHints.KEY_INTERPOLATION, smooth
                ? RenderingHints.VALUE_INTERPOLATION_BILINEAR : RenderingHints.VALUE_INTERPOLATION_NEAREST_NEIGHBOR);
        g.drawImage(colour, at, null);
    }

    /** Draws each outline just inside its nucleus, so that neighbours both show. What is not a cell is dashed. */
    void drawOutlines(Graphics2D g, AffineTransform place, Legend legend, int selected, Set<Integer> doubted,
            boolean main, IntFunction<String> words) {
        int thin = main ? 2 : 1;
        int bold = thin + (legend.isNumbered() ? 2 : 0);
        Map<Integer, Rectangle> extents = new HashMap<>();
        int[] xs = edges(box.x, box.width, place.getScaleX(), place.getTranslateX());
        int[] ys = edges(box.y, box.height, place.getScaleY(), place.getTranslateY());
        for (int y = 0; y < box.height; y++) {
            for (int x = 0, end = 1; x < box.width; x = end++) {
                int label = label(x, y);
                while (end < box.width && labels[y * box.width + end] == label) {
                    end++;
                }
                if (label != 0) {
                    // Grey dashes are lost on a bright nucleus.
                    boolean faint = label == selected && legend.isDashed(t, label);
                    Color colour = faint ? Look.DOUBT : legend.colour(t, label);
                    Rectangle run = new Rectangle(xs[x], ys[y], xs[end] - xs[x], ys[y + 1] - ys[y]);
                    if (label == selected) {
                        g.setColor(new Color(colour.getRGB() & 0xFFFFFF | SELECTED_TINT << 24, true));
                        g.fillRect(run.x, run.y, run.width, run.height);
                    }
                    g.setColor(colour);
                    int weight = label == selected || doubted.contains(label) ? bold : thin;
                    drawRun(g, xs, ys, x, end, y, weight, legend);
                    extents.merge(label, run, Rectangle::union);
                }
            }
        }
        g.setFont(main ? Look.BOLD : Look.SMALL);
        extents.forEach((label, extent) -> {
            if (legend.isNumbered() && ((main && !projected) || label == selected || doubted.contains(label))) {
                Look.caption(g, words.apply(label), legend.colour(t, label),
                        extent.x + extent.width * 15 / 16 + 2, extent.y + extent.height / 16);
            }
        });
    }

    boolean has(int label) {
        return Arrays.stream(labels).anyMatch(each -> each == label);
    }

    /** Between two classes only the later one draws, as two lines would blend into the colour of a third. */
    private void drawRun(Graphics2D g, int[] xs, int[] ys, int start, int end, int y, int weight, Legend legend) {
        int label = label(start, y);
        boolean dashed = legend.isDashed(t, label);
        IntPredicate borders = other -> legend.isNumbered() ? other != label : other < label;
        int height = Math.max(ys[y + 1] - ys[y], 1);
        if (borders.test(label(start - 1, y))) {
            dash(g, xs[start], ys[y], weight, height, dashed);
        }
        if (borders.test(label(end, y))) {
            dash(g, xs[end] - weight, ys[y], weight, height, dashed);
        }
        for (int x = start; x < end; x++) {
            int width = Math.max(xs[x + 1] - xs[x], 1);
            if (borders.test(label(x, y - 1))) {
                dash(g, xs[x], ys[y], width, weight, dashed);
            }
            if (borders.test(label(x, y + 1))) {
                dash(g, xs[x], ys[y + 1] - weight, width, weight, dashed);
            }
        }
    }

    private static void dash(Graphics2D g, int x, int y, int width, int height, boolean dashed) {
        if (!dashed || Math.floorMod(x / DASH_PIXELS + y / DASH_PIXELS, 2) == 0) {
            g.fillRect(x, y, width, height);
        }
    }

    private int label(int x, int y) {
        return x < 0 || x >= box.width || y < 0 || y >= box.height ? 0 : labels[y * box.width + x];
    }

    private static int[] edges(int first, int count, double scale, double shift) {
        int[] edges = new int[count + 1];
        Arrays.setAll(edges, i -> (int) Math.round((first + i) * scale + shift));
        return edges;
    }

    /** Green over nuclei in magenta, which the colour-blind can tell apart too; or grey where it is alone. */
    private void addSignal(int[] colours, Channels channels) {
        float[] levels = (float[]) blurredSignal.getPixels();
        int tint = channels.showsNuclei() ? GREEN : WHITE;
        float gain = (float) channels.gain * 255;
        for (int i = 0; i < colours.length; i++) {
            colours[i] = colours[i] & MAGENTA | Math.max(0, Math.min((int) (levels[i] * gain), 255)) * tint;
        }
    }

    private ImageProcessor blurred(ImageProcessor sharp) {
        FloatProcessor copy = sharp.convertToFloatProcessor();
        if (blur > 0) {
            GaussianBlur gaussian = new GaussianBlur();
            gaussian.showProgress(false);
            // Slices are too far apart to be blurred into each other.
            gaussian.blurFloat(copy, blur, down == 0 ? 0 : blur, 0.02);
        }
        return copy;
    }
}
