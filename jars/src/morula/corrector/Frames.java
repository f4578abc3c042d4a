package morula.corrector;

import ij.ImagePlus;
import ij.VirtualStack;
import ij.measure.Calibration;
import ij.process.ImageProcessor;
import java.awt.EventQueue;
import java.awt.Rectangle;
import java.util.Arrays;
import java.util.List;
import morula.python.Message;
import morula.python.Python;

/**
 * The movie as a virtual hyperstack, read by Python (fiji/corrector/pictures.py or planes.py).
 *
 * <p>The event thread never waits for a slice: it gets the part that is on show. ImageJ's own commands, which run on
 * other threads, get whole slices.
 */
final class Frames extends VirtualStack {
    static final int Z = 0;
    static final int Y = 1;
    static final int X = 2;

    final String name;
    /** The frames' own numbers, in the order of the hyperstack. */
    final int[] numbers;
    final int[] shape;
    final double[] voxelSize;
    /** Minutes from one frame number to the next; 0 where that is unknown. */
    final double interval;
    /** What a plane is called, where this is a stack of planes with no lineage; else null. */
    final String plane;
    /** Of the voxel size: micrometres, or pixels where the files do not say. */
    final String unit;
    /** The names of the measured channels beside the nuclei. */
    final List<?> signals;
    private final Python python;
    private final int bits;
    private volatile Picture onShow;

    Frames(Python python, Message movie) {
        super(movie.integers("shape")[X], movie.integers("shape")[Y], null, null);
        this.python = python;
        name = movie.text("name");
        numbers = movie.integers("frames");
        shape = movie.integers("shape");
        plane = movie.text("plane");
        unit = movie.has("voxel_size") ? "µm" : "pixels";
        voxelSize = movie.has("voxel_size") ? movie.numbers("voxel_size") : new double[] {1, 1, 1};
        interval = movie.has("interval") ? movie.number("interval") : 0;
        signals = movie.has("signals") ? movie.list("signals") : Arrays.asList();
        bits = movie.integer("bits");
        setBitDepth(bits);
    }

    ImagePlus asImage() {
        ImagePlus image = new ImagePlus("Morula: " + name, this);
        image.setDimensions(1, shape[Z], numbers.length);
        image.setOpenAsHyperStack(true);
        Calibration calibration = image.getCalibration();
        calibration.setUnit(unit);
        calibration.pixelDepth = voxelSize[Z];
        calibration.pixelHeight = voxelSize[Y];
        calibration.pixelWidth = voxelSize[X];
        calibration.frameInterval = interval;
        calibration.setTimeUnit("min");
        return image;
    }

    /** Whether the window shows masks or stages on planes, and not nuclei with their lineage. */
    boolean isFlat() {
        return plane != null;
    }

    int indexOf(int t) {
        return Arrays.binarySearch(numbers, t);
    }

    /** The frame's number, and its time where that is known. */
    String title(int t) {
        long minutes = Math.round((t - numbers[0]) * interval);
        String hours = interval > 0 ? String.format(" (%d h %02d)", minutes / 60, minutes % 60) : "";
        return (isFlat() ? plane : "Frame") + " " + t + hours;
    }

    static Message request(int t, int z, Rectangle box) {
        return request(t, new int[] {z, box.y, box.x}, new int[] {z + 1, box.y + box.height, box.x + box.width});
    }

    static Message request(int t, int[] low, int[] high) {
        return new Message().with("do", "picture").with("t", t).with("low", low).with("high", high);
    }

    /** Waits for Python. */
    Picture read(Message request, int across, int down) {
        return new Picture(python.call(request), bits, across, down);
    }

    /** Moves the image to the picture's slice. */
    void show(Picture picture, ImagePlus image) {
        onShow = picture;
        int number = numberOf(picture);
        if (image.getCurrentSlice() == number) {
            image.getProcessor().insert(picture.pixels, picture.box.x, picture.box.y);
        } else {
            image.setPosition(1, picture.low[Z] + 1, indexOf(picture.t) + 1);
        }
    }

    int numberOf(Picture picture) {
        return indexOf(picture.t) * shape[Z] + picture.low[Z] + 1;
    }

    @Override
    public ImageProcessor getProcessor(int number) {
        Picture part = onShow;
        if (!EventQueue.isDispatchThread()) {
            Rectangle whole = new Rectangle(shape[X], shape[Y]);
            return read(request(numbers[(number - 1) / shape[Z]], (number - 1) % shape[Z], whole), X, Y).pixels;
        }
        ImageProcessor slice = Picture.blank(bits, shape[X], shape[Y]);
        if (part != null && numberOf(part) == number) {
            slice.insert(part.pixels, part.box.x, part.box.y);
        }
        return slice;
    }

    @Override
    public int getSize() {
        return shape[Z] * numbers.length;
    }

    @Override
    public int size() {
        return getSize();
    }

    @Override
    public String getSliceLabel(int number) {
        return (isFlat() ? plane : "Frame") + " " + numbers[(number - 1) / shape[Z]];
    }

    @Override
    public void setSliceLabel(String label, int number) {}

    @Override
    public String getFileName(int number) {
        return null;
    }
}
