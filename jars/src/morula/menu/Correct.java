package morula.menu;

import ij.IJ;
import java.awt.GraphicsEnvironment;
import morula.MorulaException;

/** Plugins > Morula > Correct. */
public final class Correct extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Correct");
        Field results = form.results().under("Check the nuclei and their lineage, and repair them");
        form.fill();
        if (GraphicsEnvironment.isHeadless()) {
            throw new MorulaException("Correct needs a screen. Without one, make the edits from Python: morula.correct.");
        }
        open(results.text());
    }

    static void open(String results) {
        IJ.runPlugIn("morula.corrector.Corrector", results);
    }
}
