package morula.menu;

/** Plugins > Morula > Match Stained Embryo. Its other half is morula/fiji/match.py. */
public final class Match extends Command {
    private static final int STAINS = 4;
    private static final String[] FATES = {
        "as its name says", "ICM", "TE", "ICM and the rest TE", "TE and the rest ICM", "no fate"
    };

    @Override
    protected void perform() {
        Form form = new Form("Match Stained Embryo");
        Field results = form.results().under("Lay the fixed, stained embryo on the last frame of its movie");
        results.hint("or the folder of several");
        Field stack = form.fileOrFolder("stack", "Stained stack").of(results).hint("or a folder of several");
        form.text("channel", "Nuclei in channel").forgotten().hint("a number or a name; DAPI or Hoechst is found");
        form.voxelSize().under("The stack's calibration, where the file does not state it");
        for (int n = 1; n <= STAINS; n++) {
            Field name = form.text("name" + n, "Stain " + n);
            name.under(n == 1 ? "Stains: a name, such as Cdx2, and its channel. Leave all empty for the file's own" : null);
            form.text("channel" + n, "channel").besideLast();
            form.choice("fate" + n, "positive cells are", FATES).besideLast();
            form.number("threshold" + n, "above").forgotten().besideLast().hint(n == 1 ? "empty to find it" : "");
        }
        form.file("labels", "Own labels").of(stack).under("Seldom needed");
        form.folder("model", "Model").forgotten().hint("empty for the bundled one");
        form.number("nucleus_size", "Nucleus size").of(stack).hint("µm across; empty to find it");
        form.number("frame", "Frame").of(results).hint("empty for the last");
        form.flag("forget", "Take the stained embryo out of the results").forgotten();
        Job.runAndOffer(form, form.request("match"), null, null);
    }
}
