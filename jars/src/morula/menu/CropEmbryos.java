package morula.menu;

import ij.IJ;

/** Plugins > Morula > Stages > Crop Embryos. */
public final class CropEmbryos extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Crop Embryos", "stage");
        Field movie = form.fileOrFolder("movie", "Movie").required().under("Cut out each embryo");
        form.folder("crops", "Save in").required().beside(movie, "_crops");
        addOptions(form, movie);
        Job.runAndOffer(form, form.request("stage_crop"), "Label stages", () -> IJ.doCommand("Label Stages..."));
    }

    static void addOptions(Form form, Field movie) {
        form.number("pixel_size", "Pixel size").of(movie).hint("µm")
                .under("Calibration, where the files do not state it");
        form.number("interval", "Interval").of(movie).hint("minutes from frame to frame");
        form.number("embryo_size", "Embryo's length").under("If needed");
        form.number("embryo_width", "width").besideLast().hint("µm; empty for the model's, or a nematode's");
        form.text("channel", "Channel").of(movie).hint("a number or a name, if the movie has several");
        form.file("plate", "Plate table").of(movie).hint("each well's condition");
    }
}
