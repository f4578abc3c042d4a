package morula.menu;

/** Plugins > Morula > Scans of Cartilage > Measure Wall Thickness. */
public final class CartilageThickness extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Measure Wall Thickness", "cartilage");
        Field mask = form.fileOrFolder("results", "Mask").required().hint("or a results folder");
        mask.under("The largest sphere that fits at each voxel");
        form.folder("output", "Save in").of(mask).hint("empty: with the mask");
        form.number("label", "Label").of(mask).hint("the structure's value, if the mask has several");
        form.voxelSize().under("Calibration, where the files do not state it");
        Job.runAndOffer(form, form.request("cartilage_thickness"), null, null);
    }
}
