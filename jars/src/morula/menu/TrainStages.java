package morula.menu;

import ij.IJ;

/** Plugins > Morula > Stages > Train Stage Classifier. */
public final class TrainStages extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Train Stage Classifier", "stage");
        Field crops = form.folder("crops", "Cropped embryos").required().under("Learn from the embryos you labelled");
        LabelStages.addLabels(form, crops);
        form.training("empty: download the published ResNet-18, once");
        form.number("minutes", "Time limit").hint("minutes; empty for none");
        Job.runAndOffer(form, form.request("stage_train"), "Classify", () -> IJ.doCommand("Classify Stages..."));
    }
}
