package morula.menu;

import morula.corrector.Corrector;
import morula.python.Message;

/** Plugins > Morula > Stages > Label Stages. */
public final class LabelStages extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Label Stages", "stage");
        Field crops = form.folder("crops", "Cropped embryos").required().under("Mark where each stage begins");
        addLabels(form, crops);
        Message request = form.request("open");
        Corrector.labelStages(request.with("path", crops.text()));
    }

    static void addLabels(Form form, Field crops) {
        form.file("annotations", "Annotation file").of(crops).hint("empty: among the crops");
        form.file("stages", "Stages").hint("in order, with commas; empty: as before, or the nematode's");
    }
}
