package morula.menu;

import morula.corrector.Corrector;

/** Plugins > Morula > Scans of Cartilage > Segment Cartilage. */
public final class SegmentCartilage extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Segment Cartilage", "cartilage");
        Field scan = form.fileOrFolder("scan", "Scan").required().under("Make a scan's mask. Checked slices are kept");
        Field results = form.results().beside(scan, "_masks");
        form.folder("model", "Model").required().hint("from Train Cartilage Model");
        form.voxelSize().under("Calibration, where the files do not state it");
        Job.runAndOffer(form, form.request("cartilage_segment"), "Correct", () -> Corrector.open(results.text()));
    }
}
