package morula.menu;

import morula.python.Message;

/** Plugins > Morula > Export. */
public final class Export extends Command {
    private static final String TITLE = "Export";

    @Override
    protected void perform() {
        Form form = new Form(TITLE);
        Field results = form.results().under("Write the lineage for another program");
        Field format = form.choice("format", "Format", "trackmate", "mastodon", "ctc", "geff", "blastospim",
                "blastospim-transforms", "registered", "rois");
        Field output = form.folder("output", "Save as").of(results);
        output.hint("empty: in the results, under export");
        Field cellsOnly = form.flag("cells_only", "Leave out polar bodies and debris");
        Field noImage = form.flag("no_image", "Write no image for TrackMate");
        form.fill();
        Message request = new Message().with("do", "export").with("results", results.text());
        request.with("format", format.text()).with("output", output.text()).with("cells_only", cellsOnly.flag());
        Job.runAndOffer(form, request.with("no_image", noImage.flag()), null, null);
    }
}
