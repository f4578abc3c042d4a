package morula.menu;

/** Plugins > Morula > Stages > Classify Stages. */
public final class ClassifyStages extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Classify Stages", "stage");
        Field movie = form.fileOrFolder("movie", "Movie").required().hint("or cropped embryos");
        movie.under("Find the embryos, their stages and their outcomes");
        form.results().beside(movie, "_stages");
        form.folder("model", "Model").required().hint("from Train Stage Classifier");
        CropEmbryos.addOptions(form, movie);
        Job.runAndOffer(form, form.request("stage_run"), null, null);
    }
}
