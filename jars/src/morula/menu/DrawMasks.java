package morula.menu;

import morula.corrector.Corrector;

/** Plugins > Morula > Draw Masks. */
public final class DrawMasks extends Command {
    @Override
    protected void perform() {
        Form form = form();
        form.fill();
        Job.run(form.title, form.request());
        if (form.isDialog()) { // The workflow's training starts with these masks.
            Form.remember(form.text("workflow"), "checked", form.text(Form.RESULTS));
        }
        Corrector.open(form.text(Form.RESULTS));
    }
}
