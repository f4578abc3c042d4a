package morula.menu;

import morula.corrector.Corrector;

/** Plugins > Morula > Draw Masks. */
public final class DrawMasks extends Command {
    private static final String TITLE = "Draw Masks";

    @Override
    protected void perform() {
        Form form = new Form(TITLE, "masks");
        Field images = form.fileOrFolder("images", "Scan or movie").required();
        images.under("Draw on a few slices or frames, to train a model from them");
        Field results = form.results().beside(images, "_masks");
        Field workflow = form.choice("workflow", "Classes of", "cartilage", "zygote");
        Job.run(TITLE, form.request("start_masks"));
        if (form.isDialog()) {
            Form.remember(workflow.text(), "checked", results.text());
        }
        Corrector.open(results.text());
    }
}
