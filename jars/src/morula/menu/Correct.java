package morula.menu;

import java.io.File;
import java.util.Arrays;
import morula.corrector.Corrector;

/** Plugins > Morula > Correct. */
public final class Correct extends Command {
    static final String TITLE = "Correct";
    static final String WORKFLOW = "correct";

    @Override
    protected void perform() {
        Form form = form();
        form.fill();
        String results = form.text(Form.RESULTS);
        if (!form.isDialog()) {
            Corrector.open(results);
            return;
        }
        if (Corrector.hasLineage(results)) {
            Form.remember("", Form.RESULTS, results);
        }
        open(results);
    }

    /** Opens the corrector, after asking which embryo where the folder has the masks of several. */
    static void open(String results) {
        String[] inner = new File(results).list((folder, name) -> new File(folder, name + "/masks.json").isFile());
        if (inner == null || inner.length < 2 || new File(results, "masks.json").isFile()) {
            Corrector.open(results);
            return;
        }
        Arrays.sort(inner);
        Form form = new Form("Correct which?", TITLE, null);
        Field embryo = form.add(new Field(Field.Kind.CHOICE, "embryo", "Embryo or scan"));
        embryo.offer(Arrays.asList(inner));
        form.fill();
        Corrector.open(new File(results, embryo.text()).getPath());
    }
}
