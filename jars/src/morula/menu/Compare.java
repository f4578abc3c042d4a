package morula.menu;

import ij.IJ;
import ij.measure.ResultsTable;
import java.io.File;
import java.util.List;
import morula.python.Message;

/** Plugins > Morula > Compare with TrackMate. */
public final class Compare extends Command {
    private static final String TITLE = "Compare with TrackMate";

    @Override
    protected void perform() {
        Form form = new Form(TITLE);
        Field results = form.results().under("Score Morula, the paper's tracker and TrackMate on the same nuclei");
        Field truth = form.fileOrFolder("truth", "True lineage").following(results, changed -> "");
        truth.hint("empty: your corrected lineage");
        form.fill();
        Message request = new Message().with("do", "compare").with("results", results.text());
        request.with("truth", truth.text()).with("fiji", new File(IJ.getDirectory("plugins")).getParent());
        Message reply = Job.run(TITLE, request);
        if (IJ.getInstance() != null) {
            IJ.openImage(reply.text("plot")).show();
            table(reply.list("columns"), reply.list("rows")).show("Morula comparison");
        }
    }

    private static ResultsTable table(List<?> columns, List<?> rows) {
        ResultsTable table = new ResultsTable();
        table.showRowNumbers(false);
        for (Object row : rows) {
            table.incrementCounter();
            for (int column = 0; column < columns.size(); column++) {
                table.addValue((String) columns.get(column), (String) ((List<?>) row).get(column));
            }
        }
        return table;
    }
}
