package morula.menu;

/** Plugins > Morula > Learn from Corrections. */
public final class TrainNuclei extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Learn from Corrections", "nuclei");
        form.folder("corrected", "Corrected results").required().under("Learn from the frames that you corrected")
                .hint("of one embryo, or a folder of such");
        form.training("empty for the bundled one");
        form.number("minutes", "Time limit").hint("minutes; empty for none");
        Job.runAndOffer(form, form.request("train"), null, null);
    }
}
