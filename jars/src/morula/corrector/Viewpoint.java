package morula.corrector;

import static morula.corrector.Frames.X;
import static morula.corrector.Frames.Y;
import static morula.corrector.Frames.Z;

import ij.ImagePlus;
import java.awt.Graphics2D;
import java.awt.Rectangle;
import java.awt.geom.AffineTransform;
import java.util.Collections;
import java.util.Set;
import java.util.function.IntFunction;
import javax.swing.Timer;
import morula.python.Message;

/** The frame and slice that the user wants to see, and how pictures are displayed. Event thread only. */
final class Viewpoint {
    static final int MAIN_RANK = 0;
    private static final int MARGIN_PIXELS = 16;
    private static final double LEAST_BLUR = 0.8;
    private static final int PLAYED_MILLISECONDS = 100;

    final ImagePlus image;
    /** The frame's place in the hyperstack, and the slice, both from 0. The picture on show may lag behind them. */
    int index;
    int z;
    boolean outlines = true;
    /** Whether the main view shows the brightest of all slices, and whether it writes names instead of labels. */
    boolean projected;
    boolean names;
    final Channels channels;
    private final Workbench bench;
    private final Frames frames;
    /** Black, white and blur as Python last chose them, and the range that ImageJ made of that. */
    private double[] contrast = {};
    private double[] range = {};
    private int contrastFrame = -1;
    private double blur;
    private boolean blurChosen;
    private final Timer player = new Timer(PLAYED_MILLISECONDS, tick -> play());

    Viewpoint(Workbench bench) {
        this.bench = bench;
        frames = bench.frames;
        image = frames.asImage();
        channels = new Channels(frames.signals);
    }

    int t() {
        return frames.numbers[index];
    }

    void toSlice(int slice) {
        z = clamp(slice, frames.shape[Z]);
        if (projected) {
            toggleProjection();
        } else {
            fetch();
        }
    }

    void toFrame(int place) {
        if (clamp(place, frames.numbers.length) != index) {
            index = clamp(place, frames.numbers.length);
            // With a selection, the slice is not known until Python has followed it.
            if (bench.selected == null || bench.isBusy()) {
                fetch();
            }
            if (!frames.isFlat()) {
                bench.follow(t());
            }
        }
    }

    /** Follows when a macro or the ROI Manager has moved the hyperstack. */
    void toImagePosition() {
        Picture shown = bench.window.image.picture;
        if (shown != null && frames.numberOf(shown) != image.getCurrentSlice()) {
            if (image.getT() - 1 != index) {
                index = image.getT() - 1;
                bench.send(Workbench.action("leave").with("t", t()));
            }
            toSlice(image.getZ() - 1);
        }
    }

    void go(Spot spot) {
        player.stop();
        index = frames.indexOf(spot.t);
        z = clamp((int) Math.round(spot.point[Z]), frames.shape[Z]);
        if (!frames.isFlat()) {
            bench.window.image.keepInView(spot.point[X], spot.point[Y]);
        }
        fetch();
    }

    void showEmbryo(Message embryo, boolean toItsSlice) {
        if (toItsSlice) {
            index = frames.indexOf(embryo.integer("t"));
            z = clamp(embryo.integer("z"), frames.shape[Z]);
        }
        bench.window.image.fit(embryo.numbers("box"));
        fetch();
    }

    /** Reads what should be on show. */
    void fetch() {
        Rectangle box = new Rectangle(bench.window.image.getSrcRect());
        box.grow(MARGIN_PIXELS, MARGIN_PIXELS);
        Message request = channels.ask(Frames.request(t(), z, box)).with("ahead", true).with("projected", projected);
        if (contrast.length == 0 || (contrastFrame != index && isAutomatic())) {
            request.with("contrast", contrast);
        }
        bench.window.showPosition();
        bench.children.reading.latest(MAIN_RANK, () -> frames.read(request, X, Y), this::arrived, fault -> {
            bench.window.image.showNothing();
            bench.unreadable(fault);
        });
    }

    void autoContrast() {
        contrast = new double[0];
        fetch();
    }

    void toChannel(int choice) {
        channels.chosen = choice;
        fetch();
        bench.window.right.sides.update(true);
        bench.window.repaintAll();
    }

    void toggleProjection() {
        projected = !projected;
        contrast = contrast.length == 0 || isAutomatic() ? new double[0] : contrast;
        fetch();
        bench.window.repaintAll();
    }

    void toggleNames() {
        names = !names;
        bench.window.repaintAll();
    }

    void togglePlaying() {
        if (player.isRunning()) {
            player.stop();
        } else {
            player.start();
        }
    }

    void toggleBlur() {
        blur = blur > 0 ? 0 : Math.max(LEAST_BLUR, contrast.length == 0 ? 0 : contrast[2]);
        blurChosen = true;
        bench.window.repaintAll();
    }

    void toggleOutlines() {
        outlines = !outlines;
        bench.window.repaintAll();
    }

    boolean isBlurred() {
        return blur > 0;
    }

    /** Draws a picture with its outlines, one of which may be the selected nucleus's. */
    void draw(Graphics2D g, Picture picture, AffineTransform place, int selected, boolean main) {
        picture.drawImage(g, place, image.getProcessor(), channels, blur, isBlurred() || !main);
        if (outlines && bench.legend != null) {
            Set<Integer> doubted = main ? bench.doubted(picture.t) : Collections.emptySet();
            IntFunction<String> words = label -> names && main ? bench.tracks.name(bench.tracks.of(picture.t, label))
                    : Integer.toUnsignedString(label);
            picture.drawOutlines(g, place, bench.legend, selected, doubted, main, words);
        }
    }

    private void arrived(Picture picture) {
        if (bench.children.haveEnded()) {
            return;
        }
        Picture before = bench.window.image.picture;
        bench.window.image.show(picture);
        frames.show(picture, image);
        contrastFrame = frames.indexOf(picture.t);
        if (picture.contrast != null) {
            contrast = picture.contrast;
            blur = blurChosen ? blur : contrast[2];
            image.setDisplayRange(contrast[0], contrast[1]);
            range = new double[] {image.getDisplayRangeMin(), image.getDisplayRangeMax()};
        }
        bench.window.showPosition();
        if (before == null || before.t != picture.t) {
            bench.window.repaintOverviews();
        } else {
            bench.window.repaintPictures();
        }
    }

    /** Goes on only from a plane that is on show, so that a slow disk skips none. */
    private void play() {
        Picture shown = bench.window.image.picture;
        if (bench.children.haveEnded() || shown == null || index == frames.numbers.length - 1) {
            player.stop();
        } else if (shown.t == t()) {
            toFrame(index + 1);
        }
    }

    /** False once the user has set the range in ImageJ's Brightness/Contrast. */
    private boolean isAutomatic() {
        return range[0] == image.getDisplayRangeMin() && range[1] == image.getDisplayRangeMax();
    }

    private static int clamp(int place, int count) {
        return Math.max(0, Math.min(place, count - 1));
    }
}
