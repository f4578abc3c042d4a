package morula.menu;

import morula.corrector.Corrector;
import morula.python.Message;

/** Plugins > Morula > Stages > Label Stages. */
public final class LabelStages extends Command {
    @Override
    protected void perform() {
        Form form = form();
        form.fill();
        Message request = new Message().with("do", "open").with("path", form.text("crops"));
        request.with("annotations", form.text("annotations")).with("stages", form.text("stages"));
        Corrector.labelStages(request);
    }
}
