package morula.menu;

/** Plugins > Morula > Analyse Embryos. */
public final class Analyse extends Command {
    @Override
    protected void perform() {
        Form form = new Form("Analyse Embryos", "analyse");
        Field embryos = form.folder("embryos", "Embryos").required().hint("the folder that holds their results");
        embryos.under("Pool the cell cycles, positions, divisions, fates and signals of several embryos");
        form.folder("output", "Save in").of(embryos).hint("empty: in that folder, under pooled");
        form.groups(embryos, "results folders");
        Field count = form.number("align_at", "Time 0 at").of(embryos).hint("cells; empty: a wave that all hold");
        count.under("The common clock: a cell count, or else each embryo's age at its first frame");
        form.text("start_times", "Start times").of(embryos).hint("hours, such as wt=68; ko=70.5");
        form.number("interval", "Interval").of(embryos).hint("minutes, for results that do not know it");
        Job.runAndOffer(form, form.request("analyse"), null, null);
    }
}
