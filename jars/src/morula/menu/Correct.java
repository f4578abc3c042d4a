package morula.menu;

import java.io.File;
import java.util.Arrays;
import morula.corrector.Corrector;

/** Plugins > Morula > Correct. */
public final class Correct extends Command {
    static final String WORKFLOW = "correct";

    @Override
    protected void perform() {
        Form form = new Form("Correct", WORKFLOW);
        Field results = form.results().under("Check and repair nuclei and their lineage, or masks");
        form.fill();
        if (!form.isDialog()) {
            Corrector.open(results.text());
            return;
        }
        if (Corrector.hasLineage(results.text())) {
            Form.remember("", Form.RESULTS, results.text());
        }
        open(results.text());
    }

    /** Opens the corrector, after asking which embryo where the folder has the masks of several. */
    static void open(String results) {
        String[] inner = new File(results).list((folder, name) -> new File(folder, name + "/masks.json").isFile());
        if (inner == null || inner.length < 2 || new File(results, "masks.json").isFile()) {
            Corrector.open(results);
            return;
        }
        Arrays.sort(inner);
        Form form = new Form("Correct which?", WORKFLOW);
        Field embryo = form.choice("embryo", "Embryo or scan", inner);
        form.fill();
        Corrector.open(new File(results, embryo.text()).getPath());
    }
}
