package morula.images;

import ij.ImagePlus;
import ij.ImageStack;
import ij.VirtualStack;
import ij.WindowManager;
import ij.io.FileInfo;
import ij.measure.Calibration;
import java.io.File;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import morula.MorulaException;

/** The images that are open in ImageJ. Python reads them a plane at a time, so none is copied or saved. */
public final class OpenImages {
    /** An image's property: the file or folder that it was opened from, where ImageJ keeps no record of that. */
    public static final String SOURCE = "morula.source";

    /** A field names an open image with this and its title, as in morula/fiji/open_inputs.py. */
    private static final String PREFIX = "open image:";
    /** The title of the corrector's image starts so. Its planes come from Python. */
    private static final String CORRECTOR = "Morula: ";
    /** The images, the last in front first. A macro's current image may be in no list of ImageJ's. */
    private static final List<WeakReference<ImagePlus>> CHOSEN = new CopyOnWriteArrayList<>();

    private OpenImages() {}

    /** Returns a field's text for the image in front, or null if there is none. Call it on the command's thread. */
    public static String inFront() {
        ImagePlus image = WindowManager.getCurrentImage();
        if (image == null || image.getTitle().startsWith(CORRECTOR)) {
            return null;
        }
        CHOSEN.removeIf(each -> each.get() == null || each.get() == image);
        CHOSEN.add(0, new WeakReference<>(image));
        return image.getStackSize() > 1 ? PREFIX + " " + image.getTitle().trim() : null;
    }

    /**
     * A path that results may be named after. For an open image it is the title, beside the image's file, or empty if
     * there is no such file. Any other text is a path already.
     */
    public static String asPath(String text) {
        if (!text.regionMatches(true, 0, PREFIX, 0, PREFIX.length())) {
            return text;
        }
        String title = text.substring(PREFIX.length()).trim();
        String name = title.replaceAll("[\\\\/:*?\"<>|]", "_");
        return all().stream().filter(image -> image.getTitle().trim().equals(title)).findFirst()
                .map(OpenImages::source).map(file -> new File(file.getParentFile(), name).getPath()).orElse("");
    }

    /** Returns the file or folder that an image was opened from; null if there is none. */
    private static File source(ImagePlus image) {
        FileInfo info = image.getOriginalFileInfo();
        ImageStack stack = image.getStack();
        String folder = stack instanceof VirtualStack ? ((VirtualStack) stack).getDirectory() : null;
        List<File> places = new ArrayList<>();
        if (image.getProperty(SOURCE) != null) {
            places.add(new File(image.getProperty(SOURCE).toString()));
        }
        if (info != null && info.directory != null && !info.directory.isEmpty()) {
            places.add(new File(info.directory, info.fileName == null ? "" : info.fileName));
            places.add(new File(info.directory));
        }
        if (folder != null && !folder.isEmpty()) {
            places.add(new File(folder));
        }
        return places.stream().filter(File::exists).findFirst().map(File::getAbsoluteFile).orElse(null);
    }

    static List<Map<String, Object>> describeAll() {
        List<Map<String, Object>> descriptions = new ArrayList<>();
        all().forEach(image -> descriptions.add(describe(image)));
        return descriptions;
    }

    /** Returns the pixels of one plane, which counts from 1, with the low byte first. */
    static byte[] plane(int id, int number) {
        ImageStack stack = withId(id).getStack();
        Object pixels = stack.getPixels(number);
        if (pixels instanceof byte[]) {
            return (byte[]) pixels;
        }
        int size = stack.getWidth() * stack.getHeight() * (pixels instanceof short[] ? Short.BYTES : Float.BYTES);
        ByteBuffer bytes = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
        if (pixels instanceof short[]) {
            bytes.asShortBuffer().put((short[]) pixels);
        } else {
            bytes.asFloatBuffer().put((float[]) pixels);
        }
        return bytes.array();
    }

    static long checksum(int id) {
        CRC32 sum = new CRC32();
        IntStream.rangeClosed(1, withId(id).getStackSize()).forEach(number -> sum.update(plane(id, number)));
        return sum.getValue();
    }

    private static Map<String, Object> describe(ImagePlus image) {
        Calibration scale = image.getCalibration();
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("id", image.getID());
        fields.put("title", image.getTitle());
        fields.put("shape", new int[] {
            image.getNFrames(), image.getNSlices(), image.getNChannels(), image.getHeight(), image.getWidth()});
        fields.put("bits", image.getBitDepth());
        fields.put("is_signed", scale.isSigned16Bit());
        fields.put("is_virtual", image.getStack().isVirtual());
        fields.put("lengths", new double[] {scale.pixelDepth, scale.pixelHeight, scale.pixelWidth});
        fields.put("units", Arrays.asList(scale.getZUnit(), scale.getYUnit(), scale.getXUnit()));
        fields.put("time_step", scale.frameInterval);
        fields.put("time_unit", scale.getTimeUnit());
        fields.put("source", image.changes ? null : source(image));
        return fields;
    }

    private static ImagePlus withId(int id) {
        return all().stream().filter(image -> image.getID() == id).findFirst().orElseThrow(() -> new MorulaException(
                "The image was closed while Morula read it. Open it again; what was finished is saved."));
    }

    private static Set<ImagePlus> all() {
        Set<ImagePlus> images = new LinkedHashSet<>();
        CHOSEN.forEach(each -> images.add(each.get()));
        int[] ids = WindowManager.getIDList();
        Arrays.stream(ids == null ? new int[0] : ids).forEach(id -> images.add(WindowManager.getImage(id)));
        // A closed image has no pixels.
        images.removeIf(image -> image == null || !image.isProcessor() || image.getTitle().startsWith(CORRECTOR));
        return images;
    }
}
