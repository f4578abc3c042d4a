import ij.IJ;
import ij.ImagePlus;
import ij.measure.Calibration;
import java.util.Locale;

/** Opens each TIFF in ImageJ, prints its axes and calibration, and saves it again. */
public class Resave {
    public static void main(String[] paths) {
        for (String path : paths) {
            ImagePlus image = IJ.openImage(path);
            Calibration size = image.getCalibration();
            System.out.printf(Locale.ROOT, "c=%d z=%d t=%d %.3f %.3f %.3f %s%n",
                    image.getNChannels(), image.getNSlices(), image.getNFrames(),
                    size.pixelDepth, size.pixelHeight, size.pixelWidth,
                    size.getUnit().replace("\u00b5m", "um").replace("micron", "um"));
            IJ.saveAsTiff(image, path + ".saved.tif");
        }
        System.exit(0);
    }
}
