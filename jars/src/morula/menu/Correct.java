package morula.menu;

import morula.corrector.Corrector;

/** Plugins > Morula > Correct. */
public final class Correct extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Correct");
        Field results = form.results().under("Check and repair nuclei and their lineage, or masks");
        form.fill();
        Corrector.open(results.text());
    }
}
