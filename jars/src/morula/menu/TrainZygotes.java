package morula.menu;

import ij.IJ;

/** Plugins > Morula > Zygotes > Train Zygote Model. */
public final class TrainZygotes extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Train Zygote Model", "zygote");
        Field checked = form.folder("checked", "Checked masks").required().hint("of one movie, or a folder of such");
        checked.under("Learn from the frames that you corrected or checked");
        form.number("pixel_size", "Pixel size").forgotten().hint("µm, if the masks were drawn from nothing");
        form.training("empty for the bundled model");
        Job.runAndOffer(form, form.request("zygote_train"), "Measure", () -> IJ.doCommand("Measure Zygotes..."));
    }
}
