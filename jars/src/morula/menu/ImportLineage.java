package morula.menu;

import morula.corrector.Corrector;

/** Plugins > Morula > Import Edited Lineage. */
public final class ImportLineage extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Import Edited Lineage");
        Field results = form.results().under("Take in the edits that an export got in TrackMate or Mastodon");
        form.file("edited", "Edited lineage").of(results).forgotten();
        form.flag("undo", "Undo the last edit or import").forgotten();
        Job.runAndOffer(form, form.request("import"), "Correct", () -> Corrector.open(results.text()));
    }
}
