package morula.menu;

import ij.IJ;

/** Plugins > Morula > Scans of Cartilage > Train Cartilage Model. */
public final class TrainCartilage extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Train Cartilage Model", "cartilage");
        form.folder("checked", "Checked masks").under("Learn from the slices that you drew or checked")
                .hint("of one scan, or a folder of such");
        Field scan = form.fileOrFolder("images", "Scan");
        scan.under("Or from a scan with a mask from another program");
        form.fileOrFolder("masks", "Its mask").of(scan);
        form.number("label", "Label").of(scan).hint("the structure's value, if the mask has several");
        form.voxelSize().under("Calibration, where the files do not state it");
        form.training("a model to fine-tune, if any");
        form.number("minutes", "Time limit").hint("minutes; empty for none");
        form.number("folds", "Folds").hint("to score it by cross-validation");
        Job.runAndOffer(form, form.request("cartilage_train"), "Segment", () -> IJ.doCommand("Segment Cartilage..."));
    }
}
