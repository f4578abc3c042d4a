package morula.menu;

/** Plugins > Morula > Zygotes > Measure Zygotes. */
public final class MeasureZygotes extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Measure Zygotes", "zygote");
        Field movie = form.fileOrFolder("movie", "Movie").required().hint("or a folder of movies");
        movie.under("Cytoplasm, zona and pronuclei of day-one embryos. For research only");
        Field results = form.results().beside(movie, "_morula");
        form.number("pixel_size", "Pixel size").of(movie).hint("µm")
                .under("Calibration, where the files do not state it");
        form.number("well_diameter", "Well diameter").of(movie).hint("µm, in place of the pixel size");
        form.number("interval", "Interval").of(movie).hint("minutes from frame to frame");
        form.number("start", "Start").of(movie).hint("minutes since insemination, if known");
        form.groups(movie, "movies");
        form.folder("model", "Model").under("Seldom needed").hint("empty for the bundled one");
        Job.runAndOffer(form, form.request("zygote_measure"), "Correct", () -> Correct.open(results.text()));
    }
}
