package morula.menu;

import morula.images.OpenImages;

/** Plugins > Morula > Run Pipeline, which starts with the image that is open, and has a preview. */
public final class RunPipeline extends Command {
    @Override
    protected void perform() {
        Form form = form();
        form.field("movie").preset = OpenImages.inFront();
        if (form.isDialog()) {
            form.field("preview").action = () -> Preview.show(form);
        }
        form.fill();
        Job.runAndOffer(form);
    }
}
