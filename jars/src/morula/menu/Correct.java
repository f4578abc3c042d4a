package morula.menu;

import java.awt.GraphicsEnvironment;
import morula.MorulaException;
import morula.corrector.Corrector;

/** Plugins > Morula > Correct. */
public final class Correct extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Correct");
        Field results = form.results().under("Check the nuclei and their lineage, and repair them");
        form.fill();
        if (GraphicsEnvironment.isHeadless()) {
            throw new MorulaException("Correct needs a screen. Without one, edit from Python: morula.correcting.");
        }
        Corrector.open(results.text());
    }
}
