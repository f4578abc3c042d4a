package morula.menu;

import morula.corrector.Corrector;
import morula.images.OpenImages;
import morula.python.Message;

/** Plugins > Morula > Run Pipeline. */
public final class RunPipeline extends Command {
    static final String TITLE = "Run Pipeline";

    @Override
    protected void perform() {
        Form form = new Form(TITLE);
        Field movie = form.fileOrFolder("movie", "Movie").required().under("From a movie of nuclei to a lineage tree");
        movie.preset(OpenImages.inFront());
        Field results = form.results().beside(movie, "_morula");
        Field frame = form.isDialog() ? form.number("preview", "Try it on frame").of(movie) : null;
        RunFields settings = new RunFields(form, movie, false);
        if (frame != null) {
            frame.hint("shows its outlines; empty for the middle frame");
            frame.button("Preview", () -> Preview.show(
                    () -> settings.request("preview").with("movie", movie.text()).with("frame", frame.number())));
        }
        form.fill();
        Message request = settings.request("run").with("movie", movie.text()).with("results", results.text());
        Job.runAndOffer(form, request, "Correct", () -> Corrector.open(results.text()));
    }
}
