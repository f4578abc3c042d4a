package morula.menu;

/** Plugins > Morula > Analyse Embryos. */
public final class Analyse extends Command {
    private static final int GROUPS = 4;

    @Override
    protected void perform() {
        Form form = new Form("Analyse Embryos", "analyse");
        Field embryos = form.folder("embryos", "Embryos").required().hint("the folder that holds their results");
        embryos.under("Pool the cell cycles, volumes, fates and signals of several embryos");
        form.folder("output", "Save in").of(embryos).hint("empty: in that folder, under pooled");
        for (int n = 1; n <= GROUPS; n++) {
            Field name = form.text("group" + n, "Group " + n).of(embryos);
            name.under(n == 1 ? "Groups to compare, if any: a name, then which results folders belong to it" : null);
            form.text("names" + n, "names contain").besideLast().of(embryos).hint(n == 1 ? "such as wt" : "");
        }
        Job.runAndOffer(form, form.request("analyse"), null, null);
    }
}
