package morula.klb;

import ij.CompositeImage;
import ij.IJ;
import ij.ImagePlus;
import ij.measure.Calibration;
import ij.process.ImageProcessor;
import java.io.File;
import morula.images.OpenImages;
import morula.menu.Command;
import morula.menu.Form;

/** Plugins > Morula > Open KLB. It needs no Python. */
public final class OpenKlb extends Command {
    @Override
    protected void perform() {
        Form form = form();
        form.fill();
        ImagePlus image = open(form.text("open"), form.text("filter"));
        if (form.isDialog()) {
            image.setPosition(1, image.getNSlices() / 2 + 1, 1);
        }
        image.show();
    }

    /** Returns a virtual hyperstack, not yet shown. The filter may be null. */
    public static ImagePlus open(String path, String filter) {
        File source = new File(path).getAbsoluteFile();
        KlbStack stack = new KlbStack(Frames.find(source, filter));
        Header header = stack.header;
        stack.read(1); // So that a damaged file gives a message and no window.
        ImagePlus image = new ImagePlus(source.getName(), stack);
        image.setDimensions(header.size[Header.C], header.size[Header.Z], stack.frames);
        image.setOpenAsHyperStack(true);
        if (header.voxelSize != null) {
            Calibration calibration = image.getCalibration();
            calibration.pixelWidth = header.voxelSize[Header.X];
            calibration.pixelHeight = header.voxelSize[Header.Y];
            calibration.pixelDepth = header.voxelSize[Header.Z];
            calibration.setUnit("micron");
        }
        if (image.getNChannels() > 1) {
            image = new CompositeImage(image, IJ.GRAYSCALE);
        } else if (IJ.getInstance() != null && image.getBitDepth() > 8) {
            // The first plane is usually outside the embryo.
            ImageProcessor middle = stack.read(image.getNSlices() / 2 + 1);
            image.setDisplayRange(middle.getMin(), middle.getMax());
        }
        image.setProperty(OpenImages.SOURCE, source);
        return image;
    }
}
